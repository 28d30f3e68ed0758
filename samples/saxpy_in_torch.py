"""Calls a kernel from PyTorch: directly, in a CUDA graph, and as a custom op under torch.compile.

tilec samples/saxpy.tile --emit shared && python samples/saxpy_in_torch.py ./libsaxpy.so
"""

import sys

import torch
import tvm_ffi

kernels = tvm_ffi.load_module(sys.argv[1])


@torch.library.custom_op("samples::saxpy", mutates_args=["y"])
def saxpy(y: torch.Tensor, a: float, x: torch.Tensor) -> None:
    kernels.saxpy(y, a, x)


@torch.compile(fullgraph=True)
def model(x: torch.Tensor) -> torch.Tensor:
    y = x.sin()
    saxpy(y, 2.0, x)
    return y.relu()


def main() -> None:
    x = torch.randn(100_000, device="cuda")
    y = torch.zeros_like(x)
    kernels.saxpy(y, 2.0, x)
    torch.testing.assert_close(y, 2 * x)

    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        kernels.saxpy(y, 1.0, x)
    graph.replay()
    graph.replay()
    torch.testing.assert_close(y, 4 * x)

    torch.testing.assert_close(model(x), (x.sin() + 2 * x).relu())
    print("all three match PyTorch")


if __name__ == "__main__":
    main()
