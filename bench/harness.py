"""Launches our libraries and peers' cubins on PyTorch's tensors, and times them side by side."""

import ctypes
import statistics
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

BUILT = Path(__file__).parent.parent / "build" / "bench"
TYPES = {torch.bfloat16: 11, torch.float32: 12}  # tilec_type
Launch = Callable[[], object]


class Tensor(ctypes.Structure):
    _fields_ = [
        ("data", ctypes.c_void_p),
        ("type", ctypes.c_int32),
        ("rank", ctypes.c_int32),
        ("extents", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
    ]


def ours(stem: str, instance: str, *arguments: Any) -> Launch:
    """A launch through the library's C interface."""
    library = ctypes.CDLL(str(BUILT / f"lib{stem}.so"))
    library.tilec_last_error.restype = ctypes.c_char_p
    function = getattr(library, f"{stem}_{instance}")

    def convert(argument: Any) -> Any:
        if isinstance(argument, float):
            return ctypes.c_float(argument)
        sizes = ctypes.c_int64 * argument.dim()
        layout = argument.dim(), sizes(*argument.shape), sizes(*argument.stride())
        return ctypes.pointer(Tensor(argument.data_ptr(), TYPES[argument.dtype], *layout))

    converted = [convert(argument) for argument in arguments]

    def launch() -> None:
        if function(None, *converted):
            raise RuntimeError(library.tilec_last_error().decode())

    return launch


def cutile(name: str, grid: tuple[int, int, int], *arguments: Any) -> Launch:
    """A launch of a cubin that cuTile Python exported."""
    driver = ctypes.CDLL("libcuda.so.1")

    def check(result: int) -> None:
        if result:
            raise RuntimeError(f"CUDA error {result} for {name}")

    module, function = ctypes.c_void_p(), ctypes.c_void_p()
    check(driver.cuModuleLoad(ctypes.byref(module), bytes(BUILT / f"cutile_{name}.cubin")))
    check(driver.cuModuleGetFunction(ctypes.byref(function), module, name.encode()))
    slots: list[Any] = []
    for argument in arguments:
        if isinstance(argument, float):
            slots.append(ctypes.c_float(argument))
        else:
            slots.append(ctypes.c_void_p(argument.data_ptr()))
            slots += [ctypes.c_int32(size) for size in (*argument.shape, *argument.stride())]

    def launch() -> None:
        addresses = (ctypes.c_void_p * len(slots))(*map(ctypes.addressof, slots))
        check(driver.cuLaunchKernel(function, *grid, 1, 1, 1, 0, None, addresses, None))

    return launch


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
