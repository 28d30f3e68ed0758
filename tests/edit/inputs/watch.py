"""Saves files under `tilec check --watch`, by renaming as editors do."""

import signal
import subprocess
from pathlib import Path


def save(name, text):
    Path("saving").write_text(text)
    Path("saving").replace(name)


def report():
    lines = [watcher.stderr.readline()]
    while "waiting" not in lines[-1]:
        assert lines[-1], "it has stopped"
        lines.append(watcher.stderr.readline())
    return "".join(lines)


signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.alarm(120)
save("root.tile", "mod part; pub const N: i32 = part::N;")
command = ["tilec", "check", "--watch", "--message-format", "short", "root.tile"]
watcher = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
try:
    assert "`part.tile`" in report()
    save("part.tile", "pub const N: i32 = true;")
    assert "part.tile:1:20: error[E0201]" in report()
    save("part.tile", "pub const N: i32 = 1;")
    assert report().startswith("no errors")
    save("root.tile", "mod part; pub const N: i32 = part::M;")
    assert "root.tile:1:36: error[E0101]" in report()
finally:
    watcher.kill()
