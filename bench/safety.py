"""Times each sample beside its unchecked twin, and attention with and without a split loop.

twins.py builds the libraries. This fails if a sample is more than 1% slower than its twin.
"""

import sys
from typing import Any

import torch
from harness import median_seconds, ours, verify


def random(*shape: int, dtype: Any = torch.bfloat16) -> Any:
    return torch.randn(*shape, device="cuda", dtype=dtype)


def time(
    forms: list[str], sample: str, instance: str, expected: Any, *arguments: Any
) -> list[float]:
    """Microseconds for each form. One that updates its output has no expected value."""
    launches = {
        form: ours(f"{form}_{sample}", f"{sample}_{instance}".rstrip("_"), *arguments)
        for form in forms
    }
    for form, launch in launches.items():
        if expected is not None:
            verify(f"{form} {sample}", launch, arguments[0], expected)
    return [seconds * 1e6 for seconds in median_seconds(launches, rounds=300).values()]


def attention(batch: int, heads: int, length: int) -> tuple[Any, ...]:
    tensors = [random(batch * heads, length, 128) for _ in range(4)]
    attend = torch.nn.functional.scaled_dot_product_attention
    expected = attend(*(tensor[None].float() for tensor in tensors[1:]), is_causal=True)[0]
    views = [tensor.transpose(0, 1) for tensor in (expected, *tensors)]
    return "attention", "bf16_128_128_128", *views, 128**-0.5


def samples() -> list[tuple[Any, ...]]:
    a, b, x, weight = random(4096, 4096), random(4096, 4096), random(16384, 4096), random(4096)
    norm = torch.nn.functional.rms_norm(x.float(), (4096,), weight.float(), 1e-5)
    vectors = [random(1 << 26, dtype=torch.float32) for _ in range(2)]
    few, long = random(16, 16384, dtype=torch.float16), random(16384, 4096, dtype=torch.float16)
    return [
        ("saxpy", "1024", None, vectors[0], 0.5, vectors[1]),
        ("softmax", "bf16_4096", x.float().softmax(1), torch.empty_like(x), x),
        ("rms_norm", "bf16_4096", norm, torch.empty_like(x), x, weight, 1e-5),
        ("gemm", "bf16_128_256_64", a.float() @ b.float(), torch.empty_like(a), a, b),
        attention(4, 32, 4096),
        ("split_k", "", few.float() @ long.float(), few.new_empty(16, 4096), few, long),
    ]


if __name__ == "__main__":
    print(f"{torch.cuda.get_device_name()}, microseconds\n")
    print("| | safe | unchecked | safe ÷ unchecked |\n|---|---|---|---|")
    worst = 0.0
    for case in samples():
        safe, unchecked = time(["safe", "unchecked"], *case)
        worst = max(worst, safe / unchecked)
        print(f"| {case[0]} | {safe:.1f} | {unchecked:.1f} | {safe / unchecked:.3f} |", flush=True)
    print(
        "\n| causal attention | split by hand | one loop | one loop, not split |\n|---|---|---|---|"
    )
    for size in (4, 32, 4096), (2, 8, 1008):
        times = time(["safe", "one_loop", "unsplit"], *attention(*size))
        print(f"| {'×'.join(map(str, size))}×128 | {' | '.join(f'{t:.1f}' for t in times)} |")
    sys.exit(worst > 1.01)
