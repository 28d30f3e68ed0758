"""The GEMM and attention samples in cuTile Python, line for line. Writes their cubins to a folder.

The signatures state all that cuTile Python's JIT would learn from the benchmark's arguments.
"""

import math
import sys
from pathlib import Path
from typing import Any

import cuda.tile as ct
from cuda.tile import compilation

ZERO = ct.PaddingMode.ZERO
BM, BN, BK = 128, 256, 64
QUERIES, KEYS, CHANNELS = 128, 128, 128


def multiply(c: Any, a: Any, b: Any, columns: int) -> None:
    row, column = ct.bid(0), ct.bid(1)
    total = ct.zeros((BM, columns), ct.float32)
    for k in range(ct.num_tiles(a, 1, (BM, BK))):
        left = ct.load(a, (row, k), (BM, BK), padding_mode=ZERO)
        right = ct.load(b, (k, column), (BK, columns), padding_mode=ZERO)
        total = ct.mma(left, right, total)
    ct.store(c, (row, column), total.astype(c.dtype))


@ct.kernel(num_worker_warps=8)
def gemm(c: Any, a: Any, b: Any) -> None:
    multiply(c, a, b, BN)


def load_rows(tensor: Any, tile: Any, rows: int) -> Any:
    loaded = ct.load(tensor, (tile, ct.bid(1), 0), (rows, 1, CHANNELS), padding_mode=ZERO)
    return loaded.reshape((rows, CHANNELS))


def scores_of(queries: Any, k: Any, j: Any) -> Any:
    keys = load_rows(k, j, KEYS).transpose()
    return ct.mma(queries, keys, ct.zeros((QUERIES, KEYS), ct.float32))


def add(peak: Any, weight: Any, total: Any, scores: Any, scale: Any, values: Any) -> Any:
    new_peak = ct.maximum(peak, ct.max(scores, axis=1, keepdims=True) * scale)
    weights = ct.exp2(scores * scale - new_peak, flush_to_zero=True)
    fade = ct.exp2(peak - new_peak, flush_to_zero=True)
    weight = weight * fade + ct.sum(weights, axis=1, keepdims=True)
    return new_peak, weight, ct.mma(weights.astype(values.dtype), values, total * fade)


@ct.kernel(num_worker_warps=8)
def attention(out: Any, q: Any, k: Any, v: Any, scale: float) -> None:
    first_query = ct.bid(0) * QUERIES
    queries = load_rows(q, ct.bid(0), QUERIES)
    peak = ct.full((QUERIES, 1), -math.inf, ct.float32)
    weight = ct.zeros((QUERIES, 1), ct.float32)
    total = ct.zeros((QUERIES, CHANNELS), ct.float32)
    scale = scale * 1.442695
    diagonal = first_query // KEYS
    for j in range(diagonal):
        scores = scores_of(queries, k, j)
        peak, weight, total = add(peak, weight, total, scores, scale, load_rows(v, j, KEYS))
    query_position = first_query + ct.arange(QUERIES, dtype=ct.int32)[:, None]
    last = min(diagonal + ct.cdiv(QUERIES, KEYS), ct.num_tiles(k, 0, (KEYS, 1, CHANNELS)))
    for j in range(diagonal, last):
        key_position = j * KEYS + ct.arange(KEYS, dtype=ct.int32)[None, :]
        scores = ct.where(key_position <= query_position, scores_of(queries, k, j), -math.inf)
        peak, weight, total = add(peak, weight, total, scores, scale, load_rows(v, j, KEYS))
    result = ct.truediv(total, weight, rounding_mode=ct.RoundingMode.APPROX, flush_to_zero=True)
    tile = result.astype(out.dtype).reshape((QUERIES, 1, CHANNELS))
    ct.store(out, (ct.bid(0), ct.bid(1), 0), tile)


def array(rank: int) -> Any:
    return compilation.ArrayConstraint(
        ct.bfloat16,
        rank,
        index_dtype=ct.int32,
        stride_lower_bound_incl=0,
        alias_groups=[],
        may_alias_internally=False,
        stride_constant=[None] * (rank - 1) + [1],
        stride_divisible_by=[8] * (rank - 1) + [1],
        shape_divisible_by=16,
        base_addr_divisible_by=16,
    )


def export(kernel: Any, name: str, parameters: list[Any]) -> None:
    convention = compilation.CallingConvention.cutile_python_v1()
    signature = compilation.KernelSignature(parameters, convention, symbol=name)
    path = Path(sys.argv[1]) / f"cutile_{name}.cubin"
    compilation.export_kernel(kernel, [signature], path, gpu_code="sm_90", output_format="cubin")


if __name__ == "__main__":
    export(gemm, "gemm", [array(2)] * 3)
    export(attention, "attention", [array(3)] * 4 + [compilation.ScalarConstraint(ct.float32)])
