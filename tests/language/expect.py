"""expect.py FILE [OPTION...]: checks a file, and compares the result with what it expects.

`//~ CODE text` marks each line that must get a diagnostic, and nothing else may get one. The
full rendering must also equal FILE.stderr, which TILEC_UPDATE_SNAPSHOTS=1 rewrites. The marks
are never rewritten, so that an update cannot hide a change of meaning. Warnings count only in a
file that marks one.

Each fix is also applied by itself, and must remove its error and bring no new one.
"""

import difflib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

path = Path(sys.argv[1])
source = path.read_bytes()


def check(folder):
    command = ["tilec", "check", path.name, "--message-format", "json", *sys.argv[2:]]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if result.returncode > 1:
        sys.exit(result.stderr)
    found = [json.loads(line) for line in result.stderr.splitlines()]
    return result, [each for each in found if each["level"] == "error" or b"//~ W" in source]


def errors_after(edit):
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(path.parent, folder, dirs_exist_ok=True)
        replacement = edit["suggested_replacement"].encode()
        mended = source[: edit["byte_start"]] + replacement + source[edit["byte_end"] :]
        Path(folder, path.name).write_bytes(mended)
        return [each["message"] for each in check(folder)[1] if each["level"] == "error"]


result, diagnostics = check(path.parent)
rendered = "".join(diagnostic["rendered"] for diagnostic in diagnostics)

unmatched = list(diagnostics)
problems = []
for number, line in enumerate(path.read_text().splitlines(), 1):
    for mark in line.split("//~")[1:]:
        code, _, text = mark.strip().partition(" ")
        for diagnostic in unmatched:
            is_here = diagnostic["spans"] and diagnostic["spans"][0]["line_start"] == number
            if is_here and diagnostic["code"]["code"] == code and text in diagnostic["message"]:
                unmatched.remove(diagnostic)
                break
        else:
            problems.append(f"line {number} lacks {code} {text}\n")
problems += [f"unexpected:\n{diagnostic['rendered']}" for diagnostic in unmatched]
if result.returncode != any(diagnostic["level"] == "error" for diagnostic in diagnostics):
    problems.append(f"the exit status is {result.returncode}\n")

for diagnostic in diagnostics:
    others = [each["message"] for each in diagnostics if each is not diagnostic]
    for edit in (span for child in diagnostic["children"] for span in child["spans"]):
        if left := Counter(errors_after(edit)) - Counter(others):
            problems.append(f"the fix leaves {list(left)}:\n{diagnostic['rendered']}")

snapshot = path.with_suffix(".stderr")
rendered = re.sub(r" *//~.*", "", rendered)
if os.environ.get("TILEC_UPDATE_SNAPSHOTS") and rendered and not problems:
    snapshot.write_text(rendered)
stored = snapshot.read_text() if snapshot.exists() else ""
if not problems:
    problems += difflib.unified_diff(stored.splitlines(True), rendered.splitlines(True))
sys.exit("".join(problems) or None)
