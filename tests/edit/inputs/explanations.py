"""explanations.py DIAGNOSTICS.DEF: runs the examples that `tilec explain` prints."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path


def run(language, example):
    with tempfile.TemporaryDirectory() as folder:
        if language == "rust":
            Path(folder, "example.tile").write_text(example)
            example = "tilec check example.tile"
        environment = os.environ | {"TMPDIR": folder, "TILEC_CACHE_DIR": folder}
        return subprocess.run(
            example, shell=True, cwd=folder, env=environment, capture_output=True, text=True
        )


problems = []
for code in re.findall(r'"([EW]\d+)"', Path(sys.argv[1]).read_text()):
    text = subprocess.run(["tilec", "explain", code], capture_output=True, text=True).stdout
    examples = re.findall(r"^```(rust|sh)\n(.*?)^```$", text, re.M | re.S)
    if len(examples) != 2:
        problems.append(f"{code} needs a section in docs/errors.md, with two examples\n")
        continue
    for example, expected in zip(examples, [{code}, set()], strict=True):
        result = run(*example)
        found = set(re.findall(r"^(?:error|warning)\[(\w+)\]", result.stderr, re.M))
        if found != expected or result.returncode != any(each[0] == "E" for each in expected):
            problems.append(f"{code}: expected {expected or 'nothing'}, got:\n{result.stderr}")
sys.exit("".join(problems) or None)
