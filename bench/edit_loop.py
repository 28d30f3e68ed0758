"""Times `tilec check` and `tilec lsp` beside `rustc --emit=metadata` on an empty crate.

With --cpu, it counts processor time, which other work on the machine disturbs less.
"""

import argparse
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from lsp_client import Client

root = Path(__file__).resolve().parent.parent
samples = sorted((root / "samples").glob("*.tile"))
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--cpu", action="store_true")
parser.add_argument("--tilec", default=str(root / "build/bin/tilec"))
parser.add_argument("--runs", type=int, default=21)
options = parser.parse_args()


def many_kernels(lines: int) -> str:
    """Copies of the samples, each in a module, with their instances."""
    parts: list[str] = []
    while lines > 0:
        number = len(parts)
        text = samples[number % len(samples)].read_text()
        # Instances need names of their own.
        for name in re.findall(r"^fn (\w+)", text, re.M):
            text = re.sub(rf"\b{name}\b", f"{name}_{number}", text)
        text = re.sub(r'name = "(\w+)"', rf'name = "\1_{number}"', text)
        parts.append(f"mod copy_{number} {{\n{text}}}\n")
        lines -= parts[-1].count("\n")
    return "".join(parts)


def one_kernel(lines: int) -> str:
    steps = "".join(
        f"    let t = exp(t * 0.5) + x.load_tile(shape![64], [{i}]);\n" for i in range(lines)
    )
    header = "fn long(y: &mut Tensor<f32, { [64] }>, x: &Tensor<f32, { [-1] }>)"
    return f"#[entry]\n{header} {{\n    let t = y.load();\n{steps}    y.store(t);\n}}\n"


def seconds_to_run(command: list[str]) -> float:
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
    if status:
        raise SystemExit(f"{command} failed")
    return usage.ru_utime + usage.ru_stime if options.cpu else time.perf_counter() - start


def time_commands(folder: Path) -> dict[str, float]:
    (folder / "empty.rs").touch()
    arguments = ["--emit=metadata", "--crate-type=lib", f"{folder}/empty.rs", f"--out-dir={folder}"]
    sysroot = subprocess.check_output(["rustc", "--print", "sysroot"], text=True).strip()
    commands = {"rustc": ["rustc", *arguments], "bare rustc": [f"{sysroot}/bin/rustc", *arguments]}
    files = {path.name: path for path in samples}
    for make in (many_kernels, one_kernel):
        for lines in (2000, 20000):
            path = files[f"{make.__name__} {lines}"] = folder / f"{make.__name__}_{lines}.tile"
            path.write_text(make(lines))
    commands |= {name: [options.tilec, "check", str(path)] for name, path in files.items()}
    rounds = [[seconds_to_run(each) for each in commands.values()] for _ in range(options.runs)]
    return dict(zip(commands, map(statistics.median, zip(*rounds, strict=True)), strict=True))


def time_server(folder: Path) -> dict[str, float]:
    client = Client(options.tilec)
    document = client.open(folder / "edited.tile", many_kernels(2000))
    document.diagnostics()
    clock = ~client.process.pid << 3 | 2  # Linux's number for another process's processor time
    times: dict[str, list[float]] = {"keystroke": [], "hover": [], "completion": []}

    def measure(name: str, action: Callable[..., object], *arguments: object) -> None:
        before = time.clock_gettime(clock)
        action(*arguments)
        time.sleep(0.002)  # lets it finish, so that its time is up to date
        times[name].append(time.clock_gettime(clock) - before if options.cpu else client.seconds)

    at = document.text.index("    c.store(sum.cast", len(document.text) // 2)
    for letter in "    sum = mma(a.load([row, 0]), b.load([0, column]), sum * 0.5);\n" * 3:
        measure("keystroke", document.edit, at, at, letter)
        at += 1
        measure("hover", document.ask, "hover", at - 1)
        measure("completion", document.ask, "completion", at)
    if document.diagnostics() or client.stop():
        raise SystemExit("the typed code was not accepted")
    return {name: statistics.quantiles(each, n=20)[-1] for name, each in times.items()}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        seconds = time_commands(Path(folder)) | time_server(Path(folder))
    yardstick = seconds["rustc"]
    print("| | ms | ratio | target | |\n|---|--:|--:|--:|---|")
    print(f"| `rustc --emit=metadata`, an empty crate | {yardstick * 1e3:.1f} | | | |")
    print(f"| the same, not through rustup | {seconds['bare rustc'] * 1e3:.1f} | | | |")

    def row(title: str, name: str, target: float, base: float = yardstick) -> None:
        ratio = seconds[name] / base
        verdict = "met" if ratio <= target else "missed"
        print(f"| {title} | {seconds[name] * 1e3:.1f} | {ratio:.2f} | {target} | {verdict} |")

    for path in samples:
        row(f"`check {path.name}`", path.name, 0.25)
    for name, title in [("many_kernels", "of samples"), ("one_kernel", "in one kernel")]:
        row(f"`check`, 2,000 lines {title}", f"{name} 2000", 1)
        row("20,000 lines, against those", f"{name} 20000", 12, seconds[f"{name} 2000"])
    row("keystroke to diagnostics", "keystroke", 0.5)
    row("hover", "hover", 0.1)
    row("completion", "completion", 0.1)


main()
