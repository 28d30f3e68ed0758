"""Times plain.tile, with and without `--fast-math`, beside the same source in cuTile Python."""

import statistics
from typing import Any

import torch
from harness import cutile, median_seconds, ours, random, verify
from torch.nn import functional

ROWS, WIDTH, SIDE, HEADS = 16384, 4096, 4096, 4 * 32
SPILLED = "gemm_256"
speedups: dict[str, tuple[float, float]] = {}


def row(name: str, work: int, grid: list[int], expected: Any, *arguments: Any) -> None:
    """`work` is in bytes or operations. The first argument is the output."""
    kernels = {
        "cuTile Python": cutile(name, grid, *arguments),
        "tilec": ours("plain", name, *arguments),
        "tilec --fast-math": ours("plain", name, *arguments, library="plain_fast"),
    }
    for contender, launch in kernels.items():
        verify(f"{name} in {contender}", launch, arguments[0], expected)
    theirs, exact, fast = median_seconds(kernels).values()
    speedups[name] = theirs / exact, theirs / fast
    rates = " | ".join(f"{work / time / 1e12:.3g}" for time in (theirs, exact, fast))
    print(f"| {name} | {rates} | {theirs / exact:.2f} | {theirs / fast:.2f} |", flush=True)


def streams() -> None:
    y, x, up = (random(ROWS, WIDTH) for _ in range(3))
    weight, bias = random(WIDTH), random(WIDTH)
    row("softmax", 2 * y.nbytes, [ROWS], x.float().softmax(1), y, x)
    expected = functional.layer_norm(x.float(), [WIDTH], weight.float(), bias.float(), 1e-5)
    row("layer_norm", 2 * y.nbytes, [ROWS], expected, y, x, weight, bias, 1e-5)
    row("swiglu", 3 * y.nbytes, [ROWS, WIDTH // 2048], functional.silu(x.float()) * up, y, x, up)


def products() -> None:
    c, a, b = (random(SIDE, SIDE) for _ in range(3))
    for side in (256, 128):
        grid = [SIDE // 128, SIDE // side]
        row(f"gemm_{side}", 2 * SIDE**3, grid, a.float() @ b.float(), c, a, b)
    tensors = [random(HEADS, SIDE, 128) for _ in range(4)]
    expected = functional.scaled_dot_product_attention(*(t[None].float() for t in tensors[1:]))
    views = [tensor.transpose(0, 1) for tensor in (expected[0], *tensors)]
    for side in (128, 64):
        work = 4 * HEADS * SIDE * SIDE * 128
        row(f"attention_{side}", work, [SIDE // 128, HEADS], *views, 128**-0.5)


if __name__ == "__main__":
    print(f"{torch.cuda.get_device_name()}, TB/s or TFLOP/s\n")
    print("| | cuTile Python | tilec | `--fast-math` | ratio | with `--fast-math` |")
    print("|---|---|---|---|---|---|")
    streams()
    products()
    for title, left_out in (("geometric mean", ""), (f"without {SPILLED}", SPILLED)):
        kept = (pair for name, pair in speedups.items() if name != left_out)
        exact, fast = map(statistics.geometric_mean, zip(*kept, strict=True))
        print(f"| {title} | | | | {exact:.2f} | {fast:.2f} |")
