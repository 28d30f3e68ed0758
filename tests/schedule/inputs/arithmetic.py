"""Holds arithmetic.tile to the bounds in docs/scheduling.md, against double precision.

Usage: arithmetic.py cpu|cuda, with tilec on the PATH.
"""

import ctypes
import math
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

TINY, NORMAL, LARGEST = 2.0**-149, 2.0**-126, (2 - 2.0**-23) * 2.0**127


def single(x):
    return ctypes.c_float(x).value


MAGNITUDES = [0, TINY, 3 * TINY, 147 * TINY, NORMAL - TINY, NORMAL, 1.5 * NORMAL, 2.0**-103, 1e-30]
MAGNITUDES += [1e-8, 0.1, 1 / 3, 0.5, 1 - 2.0**-24, 1, 1 + 2.0**-23, 2 - 2.0**-23, 3, 6, 9.5, 49]
MAGNITUDES += [87.3, 88.7, 98, 103.9, 127.5, 1e30, 2.0**126, 1.5 * 2.0**126, LARGEST, math.inf]
VALUES = [single(sign * x) for x in [*MAGNITUDES, math.nan] for sign in (1.0, -1.0)]


def divide(a, b):
    return a / b if b else a * math.copysign(math.inf, b)


def root(x):
    return math.nan if x < 0 else math.sqrt(x)


def power(base, x):
    return math.inf if x > 200 else base**x


def exponential(x):
    return power(math.e, x), (abs(x) + 2) * 2.0**-23


# For each result: its name, the units in the last place that it may be off by default, and a
# function that gives its true value and the relative error that fast math may make.
RESULTS = [
    ("a / b", 0, lambda a, b: (divide(a, b), 2.0**-21)),
    ("a / shared", 0, lambda a, b: (divide(a, b), 2.0**-21)),
    ("sqrt", 0, lambda a, b: (root(a), 2.0**-22)),
    ("rsqrt", 2, lambda a, b: (divide(1, root(a)), 2.0**-22)),
    ("exp", 2, lambda a, b: exponential(a)),
    ("exp2", 2, lambda a, b: (power(2, a), 2.0**-22)),
    ("tanh", 2, lambda a, b: (math.tanh(a), 2.0**-10)),
    ("exp(a - shared)", 2, lambda a, b: exponential(single(a - b))),
]


def rank(x):
    bits = struct.unpack("<i", struct.pack("<f", x))[0]
    return bits if bits >= 0 else -1 - (bits & 0x7FFFFFFF)


def is_within_units(got, true, units):
    if math.isnan(true) or math.isnan(got):
        return math.isnan(true) and math.isnan(got)
    is_special = true == 0 or math.isinf(true)
    return abs(rank(got) - rank(single(true))) <= (0 if is_special else units)


def is_within_fast_bound(got, true, relative):
    if not math.isfinite(single(true)):
        return is_within_units(got, single(true), 0)
    return abs(got - true) <= abs(true) * min(relative, 1) or (abs(true) < 2 * NORMAL > abs(got))


def save(path, rows):
    header = repr({"descr": "<f4", "fortran_order": False, "shape": (len(rows), 64)})
    data = b"".join(struct.pack("<64f", *row) for row in rows)
    path.write_bytes(b"\x93NUMPY\1\0\x76\0" + header.encode().ljust(117) + b"\n" + data)


def run(folder, *options):
    save(folder / "a.npy", [VALUES])
    save(folder / "b.npy", [[b] * 64 for b in VALUES])
    command = ["tilec", "run", Path(__file__).with_suffix(".tile").resolve(), "--out-dir", "."]
    arguments = ["--device", sys.argv[1], "out=zeros:64x512", "a=a.npy", "b=b.npy", *options]
    subprocess.run(command + arguments, cwd=folder, check=True)
    return iter(struct.unpack("<32768f", (folder / "out.npy").read_bytes()[-4 * 32768 :]))


def main():
    with tempfile.TemporaryDirectory() as folder:
        exact, fast = run(Path(folder)), run(Path(folder), "--fast-math")
    wrong, differing = [], 0
    for b in VALUES:
        for name, units, function in RESULTS:
            for a in VALUES:
                true, relative = function(a, b)
                by_default, quickly = next(exact), next(fast)
                differing += rank(by_default) != rank(quickly) and not math.isnan(true)
                if not is_within_units(by_default, true, units):
                    wrong.append(f"{name} of {a}, {b} is {by_default}, not {true}")
                is_covered = not any(0 < abs(x) < NORMAL for x in (a, b)) and not (
                    "/" in name and 2.0**126 < abs(b) < math.inf
                )
                if is_covered and not is_within_fast_bound(quickly, true, relative):
                    wrong.append(f"fast {name} of {a}, {b} is {quickly}, not {true}")
    print(*wrong[:20], f"{len(wrong)} wrong; fast math changed {differing} results", sep="\n")
    sys.exit(bool(wrong) or not differing)


main()
