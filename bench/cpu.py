"""Times the samples on the CPU beside memcpy, NumPy and Triton's interpreter. See docs/cpu.md."""

import ctypes
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import cpu_triton
import numpy as np

ROOT = Path(__file__).parent.parent
TILEC = ROOT / "build" / "bin" / "tilec"
CORES = len(os.sched_getaffinity(0))
CPU = ctypes.c_void_p(-1)  # TILEC_CPU
F32 = 12  # tilec_type
Launch = Callable[[], object]


class Tensor(ctypes.Structure):
    """A `tilec_tensor` whose null strides mean that it is dense."""

    _fields_ = [
        ("data", ctypes.c_void_p),
        *((name, ctypes.c_int32) for name in ("type", "rank")),
        *((name, ctypes.POINTER(ctypes.c_int64)) for name in ("extents", "strides")),
    ]


def ours(folder: str, sample: str, instance: str, *arguments: Any) -> Launch:
    """Builds a shared library, and gives a launch through its C interface."""
    source = ROOT / "samples" / f"{sample}.tile"
    options = ["-i", f"kernel={instance}", "--arch", "cpu", "--emit", "shared", "-o", folder]
    subprocess.run([TILEC, source, *options], check=True)
    library = ctypes.CDLL(f"{folder}/lib{sample}.so")
    library.tilec_last_error.restype = ctypes.c_char_p
    function = getattr(library, f"{sample}_kernel")

    def convert(argument: Any) -> Any:
        if isinstance(argument, float):
            return ctypes.c_float(argument)
        extents = (ctypes.c_int64 * argument.ndim)(*argument.shape)
        return ctypes.pointer(Tensor(argument.ctypes.data, F32, argument.ndim, extents))

    converted = [convert(argument) for argument in arguments]

    def launch() -> None:
        if function(CPU, *converted):
            raise RuntimeError(library.tilec_last_error().decode())

    return launch


def best_seconds(launch: Launch, rounds: int = 30) -> float:
    time.sleep(0.5)  # OpenBLAS's threads spin for a while after its last call.
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        launch()
        times.append(time.perf_counter() - start)
    return min(times)


def memcpy_bandwidth(source: Any) -> float:
    """Bytes read and written each second, with a part of the array on every core."""
    parts = zip(np.array_split(source.copy(), CORES), np.array_split(source, CORES), strict=True)
    copies = [(to, to.ctypes.data, part.ctypes.data, part.nbytes) for to, part in parts]
    with ThreadPoolExecutor(CORES) as pool:
        seconds = best_seconds(lambda: list(pool.map(lambda c: ctypes.memmove(*c[1:]), copies)))
    return float(2 * source.nbytes / seconds)


def compare(title: str, output: Any, expected: Any, launches: list[Launch], moved: int = 0) -> None:
    """`launches` are tilec's, NumPy's and Triton's. `moved` counts bytes read and written."""
    initial = output.copy()
    for launch in launches:
        np.copyto(output, initial)
        launch()
        np.testing.assert_allclose(output, expected, rtol=1e-4, atol=1e-5 * np.abs(expected).max())
    tilec, numpy, triton = map(best_seconds, launches, (30, 30, 2))
    share = f"{moved / tilec / memcpy_bandwidth(output):.0%}" if moved else ""
    times = " | ".join(f"{seconds * 1e3:.1f}" for seconds in (tilec, numpy, triton))
    print(f"| {title} | {times} | {share} | {tilec / numpy:.2f} | {triton / tilec:.0f} |")


def random(*shape: int) -> Any:
    return np.random.default_rng().standard_normal(shape, dtype=np.float32)


def saxpy(folder: str, size: int) -> None:
    x, y, product = random(size), random(size), random(size)
    launches: list[Launch] = [
        ours(folder, "saxpy", "saxpy<1024>", y, 0.5, x),
        lambda: np.add(np.multiply(x, 0.5, out=product), y, out=y),
        lambda: cpu_triton.saxpy(y, 0.5, x),
    ]
    compare(f"saxpy {size}", y, 0.5 * x.astype(float) + y, launches, 3 * x.nbytes)


def softmax(folder: str, rows: int, width: int) -> None:
    x, y = random(rows, width), random(rows, width)

    def with_numpy() -> None:
        np.exp(np.subtract(x, x.max(1, keepdims=True), out=y), out=y)
        np.divide(y, y.sum(1, keepdims=True), out=y)

    launches: list[Launch] = [
        ours(folder, "softmax", "softmax<f32,1024>", y, x),
        with_numpy,
        lambda: cpu_triton.softmax(y, x),
    ]
    weights = np.exp(x.astype(float))
    expected = weights / weights.sum(1, keepdims=True)
    compare(f"softmax {rows}×{width}", y, expected, launches, 2 * x.nbytes)


def gemm(folder: str, size: int) -> None:
    a, b, c = (random(size, size) for _ in range(3))
    launches: list[Launch] = [
        ours(folder, "gemm", "gemm<f32,128,256,64>", c, a, b),
        lambda: np.matmul(a, b, out=c),
        lambda: cpu_triton.gemm(c, a, b),
    ]
    compare(f"GEMM {size}³", c, a.astype(float) @ b.astype(float), launches)


def start_to_exit(folder: str) -> float:
    command = [str(TILEC), "run", str(ROOT / "samples" / "saxpy.tile"), "--device", "cpu"]
    command += ["--out-dir", folder, "y=random:4096", "a=2", "x=random:4096"]
    return best_seconds(lambda: subprocess.run(command, check=True, capture_output=True))


if __name__ == "__main__":
    print(f"{CORES} cores, f32, best times in ms\n")
    print("| | tilec | NumPy | Triton | of memcpy's bandwidth | tilec ÷ NumPy | Triton ÷ tilec |")
    print("|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        saxpy(folder, 1 << 24)
        softmax(folder, 16384, 1024)
        gemm(folder, 1024)
        print(f"\n`tilec run` on saxpy: {start_to_exit(folder) * 1e3:.0f} ms from start to exit")
