"""Problem packages in the Kattis (ICPC) format, from the legacy version to 2025-09."""

from refute.tasks.sources.packages.listing import list_packages, package_folders, package_tasks

__all__ = ["list_packages", "package_folders", "package_tasks"]
