"""File tests: each file's RUN lines are shell commands, with tilec and FileCheck on the PATH."""

import os
from pathlib import Path

import lit.formats

tests = Path(__file__).parent
build = Path(lit_config.params["build"])

config.name = "tilec"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".mlir", ".tile", ".rs", ".test"]
config.excludes = ["inputs"]
config.test_source_root = str(tests)
config.test_exec_root = str(build / "lit")
config.environment["PATH"] = os.pathsep.join(
    [str(build / "bin"), lit_config.params["llvm_tools"], os.environ["PATH"]]
)
config.environment["TILEC_CACHE_DIR"] = str(build / "cache")
config.substitutions += [("%root", str(tests.parent)), ("%build", str(build))]
