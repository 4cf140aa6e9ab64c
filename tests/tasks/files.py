"""Ways to lay out packages and to read them with no code run."""

from pathlib import Path

from refute.core.settings import Machine
from refute.tasks.sources.packages.listing import list_packages


def put(folder, files):
    """A Path stands for a link to it, and None for no file."""
    for name, content in files.items():
        if content is not None:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            (folder / name).symlink_to(content)
        elif content is not None:
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def listed(source, *verdict, **options):
    listing = list_packages(source, *verdict, machine=Machine(), on_progress=print, **options)
    return {t.problem_id: t for t in listing.tasks}, {s.name: s.reason for s in listing.skipped}
