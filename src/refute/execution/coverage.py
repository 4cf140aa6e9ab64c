"""Builds of a solution that report coverage and undefined behaviour. The judge never uses them."""

from dataclasses import dataclass

from refute.execution.runtime import Runtime
from refute.languages.builds import COVERAGE_MARKER, Build
from refute.sandbox.faults import Stalled
from refute.sandbox.run import Run


@dataclass(frozen=True)
class Instrumented:
    build: Build

    def marks(self, output: bytes | None) -> int:
        """One byte for each site, as one number."""
        _, found, rest = (output or b"").rpartition(COVERAGE_MARKER)
        return int.from_bytes(rest[: len(self.build.sites)], "little") if found else 0

    def unreached(self, marks: int) -> list[int]:
        """The lines that never ran."""
        sites = self.build.sites
        pairs = zip(sites, marks.to_bytes(len(sites), "little"), strict=True)
        reached = {site.line for site, mark in pairs if site.line and mark}
        return sorted({site.line for site in sites if site.is_block} - reached)

    def accusation(self, run: Run) -> str:
        """The sanitizer's report on a run in a fresh process, or "" if it has none."""
        return self.build.sanitizer_report(run)


def instrument(runtime: Runtime, build: Build, *, strict: bool) -> Instrumented | None:
    """None if it cannot be done. A `strict` one exits at its first undefined behaviour."""
    try:
        found = build.instrumented(runtime.toolchains, strict=strict)
    except Stalled:
        return None
    return Instrumented(found) if found else None
