"""TEMPORARY, until the callers use Build.excuse()."""

from refute.languages.builds import Build
from refute.sandbox.run import Run


def excuse(run: Run, build: Build, label: object) -> str | None:
    return build.excuse(run)
