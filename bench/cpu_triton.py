"""The saxpy, softmax and GEMM samples in Triton, with the same tiles, for its interpreter.

Arrays are passed as addresses, which spares the interpreter PyTorch and its copies of them.
"""

import os
from typing import Any

os.environ["TRITON_INTERPRET"] = "1"

import triton
import triton.language as tl


@triton.jit
def saxpy_kernel(y: Any, a: Any, x: Any, size: Any, BLOCK: tl.constexpr) -> None:
    x, y = x.to(tl.pointer_type(tl.float32)), y.to(tl.pointer_type(tl.float32))
    index = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = index < size
    tl.store(y + index, a * tl.load(x + index, inside) + tl.load(y + index, inside), inside)


@triton.jit
def softmax_kernel(y: Any, x: Any, width: Any, WIDTH: tl.constexpr) -> None:
    x, y = x.to(tl.pointer_type(tl.float32)), y.to(tl.pointer_type(tl.float32))
    column = tl.arange(0, WIDTH)
    index, inside = tl.program_id(0) * width + column, column < width
    row = tl.load(x + index, inside, float("-inf"))
    weights = tl.exp(row - tl.max(row, 0))
    tl.store(y + index, weights / tl.sum(weights, 0), inside)


@triton.jit
def gemm_kernel(
    c: Any, a: Any, b: Any, SIZE: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr
) -> None:
    pointer = tl.pointer_type(tl.float32)
    rows = (tl.program_id(0) * BM + tl.arange(0, BM))[:, None]
    columns = (tl.program_id(1) * BN + tl.arange(0, BN))[None, :]
    a = a.to(pointer) + rows * SIZE + tl.arange(0, BK)[None, :]
    b = b.to(pointer) + tl.arange(0, BK)[:, None] * SIZE + columns
    total = tl.zeros((BM, BN), tl.float32)
    for _ in range(SIZE // BK):
        total = tl.dot(tl.load(a), tl.load(b), total, input_precision="ieee")
        a += BK
        b += BK * SIZE
    tl.store(c.to(pointer) + rows * SIZE + columns, total)


def saxpy(y: Any, a: float, x: Any) -> None:
    saxpy_kernel[(triton.cdiv(y.size, 1024),)](y.ctypes.data, a, x.ctypes.data, y.size, 1024)


def softmax(y: Any, x: Any) -> None:
    softmax_kernel[(len(y),)](y.ctypes.data, x.ctypes.data, y.shape[1], 1024)


def gemm(c: Any, a: Any, b: Any) -> None:
    """For square matrices that the tiles divide."""
    size = len(c)
    addresses = c.ctypes.data, a.ctypes.data, b.ctypes.data
    gemm_kernel[(size // 128, size // 256)](*addresses, size, 128, 256, 64)
