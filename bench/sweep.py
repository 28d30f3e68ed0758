"""Sweeps kernels' hints on a GPU, and compares the compiler's choice with the best.

Usage: sweep.py CASES.json [--results FILE]. A case names a `file`, an `instance` and its
`arguments`: a number, or a tensor as `[type, shape]` or `[type, shape, permutation]`.
A candidate counts only if its output agrees with that of tileiras's defaults.
"""

import argparse
import itertools
import json
import operator
import os
import statistics
import subprocess
import tempfile
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from harness import BUILT, Kernel, median_seconds

TILEC, TILEIRAS = ((BUILT.parent / "bin" / name).resolve() for name in ("tilec", "tileiras"))
ARCHITECTURE = "sm_{}{}".format(*torch.cuda.get_device_capability())
MODEL, DEFAULTS = "the compiler's choice", "allow_tma=true"
ROUNDS, FINAL_ROUNDS, FINALISTS = 3, 25, 4
ASSEMBLY_SECONDS = 5
OPERATORS: dict[str, Any] = {
    "add": operator.add,
    "mul": operator.mul,
    "mod": operator.mod,
    "floordiv": operator.floordiv,
    "ceildiv": lambda a, b: -(-a // b),
    "equal": operator.eq,
    "at_most": operator.le,
    "multiple_of": lambda a, b: a % b == 0,
}


def search_space(multiplies: bool) -> list[str]:
    """Values of `--hint`. `None` leaves a hint to the assembler."""

    def product(**choices: list[Any]) -> list[str]:
        return [
            ",".join(f"{key}={value}" for key, value in zip(choices, values, strict=True) if value)
            for values in itertools.product(*choices.values())
        ]

    space = {"num_worker_warps_per_cta": [4, 8]}
    if multiplies:
        return [
            *product(**space, occupancy=[None, 2, 3]),
            *product(**space, occupancy=[None, 2], num_cta_in_cga=[2]),
            *product(**space, latency=[4]),
            *product(num_worker_warps_per_cta=[1, 4, 8, 16], allow_tma=["false"]),
            *product(num_worker_warps_per_cta=[16]),
        ]
    return [
        *product(**space, occupancy=[2, 4, 8]),
        *product(
            num_worker_warps_per_cta=[1, 2, 4, 8, 16, 32], occupancy=[None, 8], allow_tma=["false"]
        ),
    ]


def make_argument(description: Any) -> Any:
    if not isinstance(description, list):
        return description
    element, shape, *order = description
    values = torch.randn(shape, device="cuda")
    tensor = (values.abs() * 16 if "int" in element else values).to(getattr(torch, element))
    return tensor.permute(*order) if order else tensor


@dataclass
class Launch:
    """The variant that a launcher would pick for some arguments, from a cubin's JSON file."""

    symbol: str
    grid: list[int]
    stride_bits: int
    outputs: list[Any]

    @staticmethod
    def choose(manifest: Path, arguments: list[Any]) -> "Launch":
        slots: list[Any] = []
        for each in arguments:
            is_tensor = isinstance(each, torch.Tensor)
            slots += [each.data_ptr(), *each.shape, *each.stride()] if is_tensor else [each]

        def value(tree: Any) -> Any:
            if not isinstance(tree, list):
                return tree
            return (
                slots[tree[1]] if tree[0] == "slot" else OPERATORS[tree[0]](*map(value, tree[1:]))
            )

        for variant in json.loads(manifest.read_text())["symbols"]:
            if all(value([f["relation"], f["left"], f["right"]]) for f in variant["assumes"]):
                parameters = variant["parameters"]
                firsts = [each for each in parameters if each["kind"] in ("address", "value")]
                return Launch(
                    variant["symbol"],
                    [value(side["value"]) for side in variant["grid"]],
                    64 if any(each["type"] == "i64" for each in parameters) else 32,
                    [a for a, p in zip(arguments, firsts, strict=True) if p.get("mutable")],
                )
        raise ValueError(f"no variant in {manifest} takes these arguments")


class Sweep:
    """One case. Each step starts work in the pool that the next step waits for."""

    def __init__(self, case: dict[str, Any], folder: Path, pool: ThreadPoolExecutor) -> None:
        self.case, self.folder, self.pool = case, folder, pool
        folder.mkdir()
        self.cubins: dict[str, Future[Path | None]] = {MODEL: pool.submit(self.build)}

    def tilec(self, *options: Any) -> str:
        command = [TILEC, self.case["file"], "-i", self.case["instance"], *options]
        return subprocess.check_output([*command, "--arch", ARCHITECTURE], text=True)

    def build(self) -> Path:
        self.tilec("-o", self.folder / "model.cubin")
        return self.folder / "model.cubin"

    def assemble(self, hints: str) -> Path | None:
        source, cubin = self.folder / f"{hints}.tilebc", self.folder / f"{hints}.cubin"
        self.tilec("--emit=bytecode", "--symbol", self.launch.symbol, "--hint", hints, "-o", source)
        # tileiras would take ptxas from there, and that may be of another release.
        environment = {k: v for k, v in os.environ.items() if k not in ("CUDA_HOME", "CUDA_PATH")}
        command: list[Any] = [TILEIRAS, source, "--gpu-name", ARCHITECTURE, "-o", cubin]
        try:
            subprocess.run(
                command, env=environment, check=True, capture_output=True, timeout=ASSEMBLY_SECONDS
            )
        except subprocess.SubprocessError:
            return None
        return cubin

    def start_candidates(self) -> None:
        self.cubins[MODEL].result()
        self.arguments = [make_argument(each) for each in self.case["arguments"]]
        self.launch = Launch.choose(self.folder / "model.cubin.json", self.arguments)
        space = [DEFAULTS, *search_space("mma" in self.tilec("--emit=mlir", "-o", "-"))]
        self.cubins = {h: self.pool.submit(self.assemble, h) for h in space} | self.cubins

    def measure(self) -> dict[str, Any]:
        output = self.launch.outputs[0]
        before, expected = output.clone(), None
        results: dict[str, Any] = {}
        launches = {}
        for hints, cubin in self.cubins.items():
            try:
                if not (path := cubin.result()):
                    raise RuntimeError("did not assemble")
                kernel = Kernel(path, self.launch.symbol)
                launch = kernel.bind(self.launch.grid, self.arguments, self.launch.stride_bits)
                output.copy_(before)
                launch()
                expected = output.float().clone() if expected is None else expected
                if not (output.float() - expected).norm() <= 1e-2 * expected.norm():
                    raise RuntimeError("gave another result")
                results[hints], launches[hints] = kernel.resources(), launch
            except RuntimeError as error:
                results[hints] = {"error": str(error)}

        # The best of many noisy times is too low, so those that will be compared are timed again.
        seconds = median_seconds(launches, ROUNDS)
        finalists = [*sorted(seconds, key=lambda h: seconds[h])[:FINALISTS], MODEL, DEFAULTS]
        finals = median_seconds({h: launches[h] for h in finalists if h in launches}, FINAL_ROUNDS)
        for hints, time in (seconds | finals).items():
            results[hints]["seconds"] = time
        best = min(finals, key=lambda hints: finals[hints])
        return {"name": self.launch.symbol, "best": best, "results": results}


def report(measured: list[dict[str, Any]]) -> None:
    print("| variant | µs | defaults ÷ ours | best ÷ ours | best |\n|---|---|---|---|---|")
    ratios = []
    for case in measured:
        ours, defaults, best = (
            case["results"][hints].get("seconds", float("nan"))
            for hints in (MODEL, DEFAULTS, case["best"])
        )
        ratios.append((defaults / ours, best / ours))
        figures = f"{ours * 1e6:.0f} | {defaults / ours:.2f} | {best / ours:.2f}"
        print(f"| {case['name']} | {figures} | {case['best']} |")
    means = (statistics.geometric_mean(column) for column in zip(*ratios, strict=True))
    print("| geometric mean | | {:.2f} | {:.3f} | |".format(*means))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--results", default=os.devnull, help="gets a line of JSON for each case")
    options = parser.parse_args()
    cases = json.loads(options.cases.read_text())
    measured = []
    with (
        tempfile.TemporaryDirectory() as folder,
        ThreadPoolExecutor(os.cpu_count()) as pool,
        open(options.results, "w") as lines,
    ):
        sweeps = [
            Sweep(case | {"file": options.cases.parent / case["file"]}, Path(folder, str(n)), pool)
            for n, case in enumerate(cases)
        ]
        for sweep in sweeps:
            sweep.start_candidates()
        for sweep in sweeps:
            measured.append(sweep.measure())
            print(json.dumps(measured[-1]), file=lines, flush=True)
    report(measured)


if __name__ == "__main__":
    main()
