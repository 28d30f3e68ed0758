"""plain.tile in cuTile Python, line for line and with no hints. Writes the cubins to a folder."""

import math
from typing import Any

import cuda.tile as ct
from cuda.tile import compilation
from cutile_kernels import ZERO, array, export, load_rows, multiply

WIDTH, SWIGLU_WIDTH, QUERIES, CHANNELS = 4096, 2048, 128, 128


def load_row(x: Any, width: int, padding: Any = ZERO) -> Any:
    row = ct.load(x, (ct.bid(0), ct.bid(1)), (1, width), padding_mode=padding)
    return row.astype(ct.float32)


def store_row(y: Any, row: Any) -> None:
    ct.store(y, (ct.bid(0), ct.bid(1)), row.astype(y.dtype))


@ct.kernel
def softmax(y: Any, x: Any) -> None:
    row = load_row(x, WIDTH, ct.PaddingMode.NEG_INF)
    weights = ct.exp(row - ct.max(row, axis=1, keepdims=True))
    store_row(y, weights / ct.sum(weights, axis=1, keepdims=True))


@ct.kernel
def layer_norm(y: Any, x: Any, weight: Any, bias: Any, epsilon: float) -> None:
    count = x.shape[1]
    row = load_row(x, WIDTH)
    mean = ct.sum(row, axis=1, keepdims=True) / count
    centred = ct.where(ct.arange(WIDTH, dtype=ct.int32)[None, :] < count, row - mean, 0.0)
    variance = ct.sum(centred * centred, axis=1, keepdims=True) / count
    weight = ct.load(weight, (0,), (WIDTH,), padding_mode=ZERO).astype(ct.float32)
    bias = ct.load(bias, (0,), (WIDTH,), padding_mode=ZERO).astype(ct.float32)
    store_row(y, centred / ct.sqrt(variance + epsilon) * weight + bias)


@ct.kernel
def swiglu(y: Any, gate: Any, up: Any) -> None:
    gate = load_row(gate, SWIGLU_WIDTH)
    store_row(y, gate / (1.0 + ct.exp(-gate)) * load_row(up, SWIGLU_WIDTH))


def gemm(columns: int) -> Any:
    @ct.kernel
    def kernel(c: Any, a: Any, b: Any) -> None:
        multiply(c, a, b, columns)

    return kernel


def attention(keys: int) -> Any:
    @ct.kernel
    def kernel(out: Any, q: Any, k: Any, v: Any, scale: float) -> None:
        queries = load_rows(q, ct.bid(0), QUERIES)
        peak = ct.full((QUERIES, 1), -math.inf, ct.float32)
        weight = ct.zeros((QUERIES, 1), ct.float32)
        total = ct.zeros((QUERIES, CHANNELS), ct.float32)
        for j in range(ct.num_tiles(k, 0, (keys, 1, CHANNELS))):
            zeros = ct.zeros((QUERIES, keys), ct.float32)
            scores = ct.mma(queries, load_rows(k, j, keys).transpose(), zeros) * scale
            new_peak = ct.maximum(peak, ct.max(scores, axis=1, keepdims=True))
            weights = ct.exp(scores - new_peak)
            fade = ct.exp(peak - new_peak)
            weight = weight * fade + ct.sum(weights, axis=1, keepdims=True)
            total = ct.mma(weights.astype(v.dtype), load_rows(v, j, keys), total * fade)
            peak = new_peak
        tile = (total / weight).astype(out.dtype).reshape((QUERIES, 1, CHANNELS))
        ct.store(out, (ct.bid(0), ct.bid(1), 0), tile)

    return kernel


if __name__ == "__main__":
    scalar = compilation.ScalarConstraint(ct.float32)
    export(softmax, "softmax", [array(2)] * 2)
    export(layer_norm, "layer_norm", [array(2)] * 2 + [array(1)] * 2 + [scalar])
    export(swiglu, "swiglu", [array(2)] * 3)
    for side in (256, 128):
        export(gemm(side), f"gemm_{side}", [array(2)] * 3)
    for side in (128, 64):
        export(attention(side), f"attention_{side}", [array(3)] * 4 + [scalar])
