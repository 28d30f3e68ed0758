"""Plays the editor to `tilec lsp`, for its benchmark and its tests."""

import json
import subprocess
import time
from pathlib import Path
from typing import Any


class Refused(Exception):
    """The server answered with an error."""


class Client:
    def __init__(self, tilec: str) -> None:
        pipe = subprocess.PIPE
        self.process: Any = subprocess.Popen([tilec, "lsp"], stdin=pipe, stdout=pipe)
        self.published: dict[str, list[Any]] = {}
        self.sent_at = 0.0
        self.seconds = 0.0  # from the last message sent to the last one received
        self.request("initialize", {"capabilities": {}})
        self.send({"method": "initialized", "params": {}})

    def send(self, message: dict[str, Any]) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.sent_at = time.perf_counter()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def receive(self) -> Any:
        header = self.process.stdout.readline()
        if not header:
            raise EOFError(f"the server ended with status {self.process.wait()}")
        self.process.stdout.readline()
        body = self.process.stdout.read(int(header.split(b":")[1]))
        self.seconds = time.perf_counter() - self.sent_at
        message = json.loads(body)
        if message.get("method") == "textDocument/publishDiagnostics":
            self.published[message["params"]["uri"]] = message["params"]["diagnostics"]
        return message

    def request(self, method: str, parameters: Any) -> Any:
        self.send({"id": 1, "method": method, "params": parameters})
        while "id" not in (reply := self.receive()):
            pass
        if "error" in reply:
            raise Refused(reply["error"]["message"])
        return reply["result"]

    def open(self, path: Path, text: str) -> "Document":
        document = Document(self, path.absolute().as_uri(), text)
        document.notify("didOpen", {"languageId": "tile", "text": text})
        return document

    def stop(self) -> int:
        self.request("shutdown", None)
        self.send({"method": "exit"})
        self.process.communicate()
        return int(self.process.returncode)


class Document:
    """Places are given as indices into `text`."""

    def __init__(self, client: Client, uri: str, text: str) -> None:
        self.client, self.uri, self.text = client, uri, text

    def position(self, index: int) -> dict[str, int]:
        line = self.text[self.text.rfind("\n", 0, index) + 1 : index]
        units = len(line.encode("utf-16-le")) // 2
        return {"line": self.text.count("\n", 0, index), "character": units}

    def index(self, position: dict[str, int]) -> int:
        return next(i for i in range(len(self.text) + 1) if self.position(i) == position)

    def range(self, start: int, end: int) -> Any:
        return {"start": self.position(start), "end": self.position(end)}

    def notify(self, method: str, about: dict[str, Any], **more: Any) -> None:
        parameters = {"textDocument": {"uri": self.uri, "version": 0, **about}, **more}
        self.client.send({"method": f"textDocument/{method}", "params": parameters})

    def ask(self, method: str, start: int, end: int | None = None, **more: Any) -> Any:
        place = (
            {"position": self.position(start)} if end is None else {"range": self.range(start, end)}
        )
        parameters = {"textDocument": {"uri": self.uri}, **place, **more}
        return self.client.request(f"textDocument/{method}", parameters)

    def diagnostics(self) -> list[Any]:
        self.ask("hover", 0)  # its reply comes after all that was on the way
        return self.client.published.get(self.uri, [])

    def change(self, change: dict[str, Any]) -> list[Any]:
        self.diagnostics()
        self.notify("didChange", {}, contentChanges=[change])
        while self.client.receive()["params"]["uri"] != self.uri:
            pass
        return self.client.published[self.uri]

    def replace(self, text: str) -> list[Any]:
        self.text = text
        return self.change({"text": text})

    def edit(self, start: int, end: int, text: str) -> list[Any]:
        change = {"range": self.range(start, end), "text": text}
        self.text = self.text[:start] + text + self.text[end:]
        return self.change(change)

    def after(self, workspace_edit: Any) -> str:
        """The text that an edit from the server would give."""
        (edits,) = workspace_edit["changes"].values()
        text = self.text
        for edit in sorted(edits, key=lambda each: -self.index(each["range"]["start"])):
            start, end = (self.index(edit["range"][side]) for side in ("start", "end"))
            text = text[:start] + edit["newText"] + text[end:]
        return text

    def close(self) -> None:
        self.notify("didClose", {})
