"""Launches our libraries and peers' cubins on PyTorch's tensors, and times them side by side."""

import ctypes
import statistics
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch

BUILT = Path(__file__).parent.parent / "build" / "bench"
TYPES = {torch.float16: 10, torch.bfloat16: 11, torch.float32: 12}  # tilec_type
Launch = Callable[[], object]


class Tensor(ctypes.Structure):
    _fields_ = [
        ("data", ctypes.c_void_p),
        ("type", ctypes.c_int32),
        ("rank", ctypes.c_int32),
        ("extents", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
    ]


def random(*shape: int) -> Any:
    return torch.randn(*shape, device="cuda", dtype=torch.bfloat16)


def ours(stem: str, instance: str, *arguments: Any, library: str = "") -> Launch:
    """A launch through the library's C interface."""
    loaded = ctypes.CDLL(str(BUILT / f"lib{library or stem}.so"))
    loaded.tilec_last_error.restype = ctypes.c_char_p
    function = getattr(loaded, f"{stem}_{instance}")

    def convert(argument: Any) -> Any:
        if isinstance(argument, float):
            return ctypes.c_float(argument)
        sizes = ctypes.c_int64 * argument.dim()
        layout = argument.dim(), sizes(*argument.shape), sizes(*argument.stride())
        return ctypes.pointer(Tensor(argument.data_ptr(), TYPES[argument.dtype], *layout))

    converted = [convert(argument) for argument in arguments]

    def launch() -> None:
        if function(None, *converted):
            raise RuntimeError(loaded.tilec_last_error().decode())

    return launch


class Kernel:
    """One function of a cubin, launched through the driver alone."""

    def __init__(self, cubin: Path, symbol: str) -> None:
        self.driver = ctypes.CDLL("libcuda.so.1")
        self.name = cubin.name
        module, self.function = ctypes.c_void_p(), ctypes.c_void_p()
        self.call("cuModuleLoad", ctypes.byref(module), bytes(cubin))
        self.call("cuModuleGetFunction", ctypes.byref(self.function), module, symbol.encode())

    def call(self, function: str, *arguments: Any) -> None:
        if result := getattr(self.driver, function)(*arguments):
            raise RuntimeError(f"CUDA error {result} in {function} for {self.name}")

    def resources(self) -> dict[str, int]:
        found = {}
        for name, attribute in {"shared": 1, "stack": 3, "registers": 4}.items():
            value = ctypes.c_int()
            self.call("cuFuncGetAttribute", ctypes.byref(value), attribute, self.function)
            found[name] = value.value
        return found

    def bind(self, grid: Sequence[int], arguments: Sequence[Any], stride_bits: int = 32) -> Launch:
        stride = ctypes.c_int32 if stride_bits == 32 else ctypes.c_int64
        slots: list[Any] = []
        for argument in arguments:
            if isinstance(argument, float):
                slots.append(ctypes.c_float(argument))
            elif isinstance(argument, int):
                slots.append(ctypes.c_int32(argument))
            else:
                slots.append(ctypes.c_void_p(argument.data_ptr()))
                slots += [*map(ctypes.c_int32, argument.shape), *map(stride, argument.stride())]
        blocks = (*grid, 1, 1)[:3]

        def launch() -> None:
            addresses = (ctypes.c_void_p * len(slots))(*map(ctypes.addressof, slots))
            self.call("cuLaunchKernel", self.function, *blocks, 1, 1, 1, 0, None, addresses, None)

        return launch


def cutile(name: str, grid: Sequence[int], *arguments: Any) -> Launch:
    """A launch of a cubin that cuTile Python exported."""
    return Kernel(BUILT / f"cutile_{name}.cubin", name).bind(grid, arguments)


def verify(name: str, launch: Launch, output: Any, expected: Any) -> None:
    output.fill_(float("nan"))
    launch()
    error = ((output.float() - expected).norm() / expected.norm()).item()
    if not error < 1e-2:
        raise AssertionError(f"{name} is wrong: its relative error is {error}")


def median_seconds(contenders: dict[str, Launch], rounds: int = 100) -> dict[str, float]:
    """Device time with a cold L2. The contenders take turns, because clocks drift under load."""
    flush = torch.empty(256 << 20, dtype=torch.uint8, device="cuda")
    names = list(contenders)
    events: dict[str, list[Any]] = {name: [] for name in names}
    for turn in range(rounds):
        for name in names[turn % len(names) :] + names[: turn % len(names)]:
            start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
            flush.zero_()
            start.record()
            contenders[name]()
            end.record()
            events[name].append((start, end))
    torch.cuda.synchronize()
    return {
        name: statistics.median(start.elapsed_time(end) for start, end in pairs) / 1e3
        for name, pairs in events.items()
    }
