"""Compares tilec with rustc on random scalar programs.

  compare.py rustc 0..10000 DIR                  writes rustc's results to DIR/rustc.txt
  compare.py build 0..10000 DIR [--arch sm_90]   compiles the programs with tilec
  compare.py run 0..10000 DIR [--gpu]            runs them, and compares

Each program runs on every row of INPUTS, read at run time, and on one row that is a constant.
"""

import argparse
import ctypes
import faulthandler
import re
import subprocess
import sys
from pathlib import Path

from generator import Generator

INPUTS = [
    (0, 0, 0, 0),
    (1, 2, 3, 4),
    (7, 2**64 - 7, 200, 2**64 - 1),
    (2**63, 2**31 - 2, 2**64 - 2**31, 2**63 - 1),
    (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB, 0x2545F4914F6CDD1D),
    (254, 125, 65533, 2**24 + 1),
]
PRELUDE = (Path(__file__).parent / "prelude.rs").read_text()
U64 = 9  # TILEC_U64
CPU = ctypes.c_void_p(-1)  # TILEC_CPU


def batches(seeds: range, size: int) -> list[range]:
    return [seeds[first : first + size] for first in range(0, len(seeds), size)]


def programs(seeds: range) -> str:
    return PRELUDE + "".join(Generator(seed).program() for seed in seeds)


def run_rustc(seeds: range, folder: Path) -> None:
    with (folder / "rustc.txt").open("w") as results:
        for batch in batches(seeds, 250):
            # Rust has no `#[unroll]`, and no `for` in a `const fn`.
            text = re.sub(r"#\[unroll.*?\]|const (?=fn)", "", programs(batch))
            table = ", ".join(f"({seed}, p{seed})" for seed in batch)
            (folder / "main.rs").write_text(f"""{text}
                fn main() {{
                    let table: &[(u32, fn(u64, u64, u64, u64) -> u64)] = &[{table}];
                    for (seed, program) in table {{
                        let hashes = {INPUTS}.map(|(x, y, z, w)| program(x, y, z, w));
                        println!("{{seed}} {{}}", hashes.map(|it| format!("{{it:x}}")).join(" "));
                    }}
                }}""")
            options = ["--edition=2021", "--cap-lints=allow", "-Coverflow-checks=off"]
            subprocess.run(["rustc", *options, "main.rs"], cwd=folder, check=True)
            subprocess.run([folder / "main"], stdout=results, check=True)


def entry(seed: int) -> str:
    return f"""#[entry(aligned)]
        fn run{seed}(out: &mut Tensor<u64, {{ [1, 2] }}>, inputs: &Tensor<u64, {{ [-1, 4] }}>) {{
            let get = |column: i32| inputs.get([program_id(0), column]);
            let late = p{seed}(get(0), get(1), get(2), get(3));
            let early = p{seed}{INPUTS[seed % len(INPUTS)]};
            out.store(cat(late.broadcast(shape![1, 1]), early.broadcast(shape![1, 1]), 1));
        }}\n"""


def build(batch: range, folder: Path, arch: str) -> bool:
    source = folder / f"batch{batch.start}.tile"
    source.write_text(programs(batch) + "".join(map(entry, batch)))
    command = ["tilec", str(source), "--emit=shared", f"--arch={arch}", "-o", str(folder)]
    done = subprocess.run(command, stderr=subprocess.PIPE, text=True)
    if done.returncode:
        print(done.stderr)
    return done.returncode == 0


class View(ctypes.Structure):
    _fields_ = [
        ("data", ctypes.c_void_p),
        ("type", ctypes.c_int32),
        ("rank", ctypes.c_int32),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.c_void_p),
    ]


class Device:
    """Holds the inputs, then the results, in memory that both the host and the kernels reach."""

    def __init__(self, is_gpu: bool) -> None:
        self.stream = None if is_gpu else CPU
        self.cuda = ctypes.CDLL("libcuda.so.1") if is_gpu else None
        words = ctypes.c_uint64 * (6 * len(INPUTS))
        self.words = words()
        if self.cuda:
            context, address = ctypes.c_void_p(), ctypes.c_void_p()
            self.call("cuInit", 0)
            self.call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
            self.call("cuCtxSetCurrent", context)
            self.call("cuMemAllocHost_v2", ctypes.byref(address), ctypes.sizeof(words))
            self.words = words.from_address(address.value or 0)

    def call(self, function: str, *arguments: object) -> None:
        if self.cuda and (status := self.cuda[function](*arguments)):
            sys.exit(f"{function} gave the error {status}")

    def view(self, first: int, columns: int) -> View:
        shape = (ctypes.c_int64 * 2)(len(INPUTS), columns)
        return View(ctypes.addressof(self.words) + 8 * first, U64, 2, shape, None)

    def run(self, library: ctypes.CDLL, symbol: str) -> list[int]:
        first = 4 * len(INPUTS)
        self.words[:] = [*(word for row in INPUTS for word in row), *[0] * (2 * len(INPUTS))]
        views = ctypes.byref(self.view(first, 2)), ctypes.byref(self.view(0, 4))
        if status := library[symbol](self.stream, *views):
            print(f"{symbol} gave the status {status}")
        self.call("cuCtxSynchronize")
        return list(self.words[first:])


def run(batch: range, folder: Path, device: Device, expected: dict[int, list[int]]) -> int:
    library = ctypes.CDLL(str(folder / f"libbatch{batch.start}.so"))
    faulthandler.dump_traceback_later(60, exit=True)  # a miscompiled loop may never end
    agreeing = 0
    for seed in batch:
        results = device.run(library, f"batch{batch.start}_run{seed}")
        is_late_right = results[::2] == expected[seed]
        is_early_right = set(results[1::2]) == {expected[seed][seed % len(INPUTS)]}
        if not is_late_right or not is_early_right:
            print(f"p{seed} differs on {'constants' if is_late_right else 'run-time inputs'}")
        agreeing += is_late_right and is_early_right
    return agreeing


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("step", choices=["rustc", "build", "run"])
    parser.add_argument("seeds", type=lambda text: range(*map(int, text.split(".."))))
    parser.add_argument("folder", type=lambda text: Path(text).absolute())
    parser.add_argument("--arch", default="cpu")
    parser.add_argument("--gpu", action="store_true")
    arguments = parser.parse_args()
    seeds, folder = arguments.seeds, arguments.folder
    folder.mkdir(parents=True, exist_ok=True)
    if arguments.step == "rustc":
        run_rustc(seeds, folder)
        return 0
    if arguments.step == "build":
        return not all([build(batch, folder, arguments.arch) for batch in batches(seeds, 50)])
    rows = [line.split() for line in (folder / "rustc.txt").read_text().splitlines()]
    expected = {int(seed): [int(each, 16) for each in hashes] for seed, *hashes in rows}
    device = Device(arguments.gpu)
    agreeing = sum(run(batch, folder, device, expected) for batch in batches(seeds, 50))
    print(f"{agreeing} of {len(seeds)} programs agree with rustc")
    return agreeing != len(seeds)


if __name__ == "__main__":
    sys.exit(main())
