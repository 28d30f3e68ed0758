"""prefixes.py STEP FILE...: types each file into the server, asking questions on the way."""

import sys
from pathlib import Path

from lsp_client import Client

step = int(sys.argv[1])
client = Client("tilec")
count = 0
for path in map(Path, sys.argv[2:]):
    text = path.read_text()
    document = client.open(path, "")
    for end in range(0, len(text), step):
        print(f"{path}: {end} characters", end="\r")
        document.replace(text[:end])
        for method in ["completion", "hover", "signatureHelp", "definition", "documentSymbol"]:
            document.ask(method, end)
        for method in ["inlayHint", "codeAction"]:
            document.ask(method, 0, end)
        count += 1
    assert not [each for each in document.replace(text) if each["severity"] == 1], path
    document.close()
assert count and client.stop() == 0
print(f"\n{count} prefixes")
