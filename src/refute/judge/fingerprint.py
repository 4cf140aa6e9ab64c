"""Names everything outside a task and an attempt that can change a verdict."""

from functools import cache
from pathlib import Path

from refute.core.digest import digest
from refute.execution.runtime import Runtime

_DECIDING_LAYERS = ("core", "sandbox", "languages", "execution", "inputs", "judge", "search")


def fingerprint(runtime: Runtime) -> str:
    """Stored calibrations and verdicts are reused only under the same fingerprint."""
    tools = runtime.toolchains
    installed = (tools.describe(), tools.compilers, tools.cpython.import_path)
    return digest(_own_code(), installed, runtime.confined)


@cache
def _own_code() -> str:
    package = Path(__file__).parents[1]
    paths = [path for layer in _DECIDING_LAYERS for path in (package / layer).rglob("*.*")]
    return digest(
        [path.read_bytes() for path in sorted(paths) if path.suffix in (".py", ".c", ".h")]
    )
