"""Times the GEMM and attention samples beside the same kernels in cuTile Python, and PyTorch."""

from typing import Any

import torch
from harness import Launch, cutile, median_seconds, ours, random, verify


def report(
    title: str,
    flops: float,
    output: Any,
    expected: Any,
    kernels: dict[str, Launch],
    library: Launch,
) -> None:
    for name, launch in kernels.items():
        verify(name, launch, output, expected)
    seconds = median_seconds({**kernels, "PyTorch": library})
    rates = " | ".join(f"{flops / time / 1e12:.0f}" for time in seconds.values())
    print(f"| {title} | {rates} | {seconds['cuTile Python'] / seconds['tilec']:.3f} |", flush=True)


def gemm(m: int, n: int, k: int) -> None:
    a, b, c = random(m, k), random(k, n), random(m, n)
    kernels = {
        "tilec": ours("gemm", "gemm_bf16_128_256_64", c, a, b),
        "cuTile Python": cutile("gemm", (-(-m // 128), -(-n // 256), 1), c, a, b),
    }
    expected = a.float() @ b.float()
    report(f"GEMM {m}×{n}×{k}", 2 * m * n * k, c, expected, kernels, lambda: torch.mm(a, b, out=c))


def attention(batch: int, heads: int, length: int) -> None:
    q, k, v, out = (random(batch, heads, length, 128) for _ in range(4))
    views = [tensor.flatten(0, 1).transpose(0, 1) for tensor in (out, q, k, v)]
    grid = (-(-length // 128), batch * heads, 1)
    kernels = {
        "tilec": ours("attention", "attention_bf16_128_128_128", *views, 128**-0.5),
        "cuTile Python": cutile("attention", grid, *views, 128**-0.5),
    }
    attend = torch.nn.functional.scaled_dot_product_attention
    expected = attend(q.float(), k.float(), v.float(), is_causal=True)
    flops = 2 * batch * heads * length * length * 128
    title = f"causal attention {batch}×{heads}×{length}×128"
    report(title, flops, out, expected, kernels, lambda: attend(q, k, v, is_causal=True))


if __name__ == "__main__":
    print(f"{torch.cuda.get_device_name()}, TFLOP/s\n")
    print("| | tilec | cuTile Python | PyTorch | tilec ÷ cuTile Python |\n|---|---|---|---|---|")
    gemm(4096, 4096, 4096)
    gemm(1024, 1024, 1024)
    gemm(5008, 3056, 2000)
    attention(4, 32, 4096)
    attention(2, 8, 1008)
