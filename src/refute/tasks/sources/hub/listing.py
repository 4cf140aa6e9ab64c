"""A data set on the Hub as a source of tasks."""

import re

from refute.core.errors import RefuteError
from refute.tasks.loading import DEFAULT_SOURCE
from refute.tasks.rows import parse_tasks
from refute.tasks.selection import Listing
from refute.tasks.source import Request, TaskSource, usage
from refute.tasks.sources.files.parquet import read_rows

_NAME = re.compile(r"\w[\w.-]{0,95}/\w[\w.-]{0,95}(@\S{1,80})?", re.ASCII)


def _list(request: Request) -> Listing:
    from refute.tasks.sources.hub.download import fetch  # The Hub's client is slow to load.

    source = request.name
    repo, _, revision = source.partition("@")
    try:
        snapshot = fetch(repo, revision or "main", request.on_progress)
    except RefuteError as error:
        opening = f"cannot load the data set {source}"
        if repo != DEFAULT_SOURCE:
            opening = f"{source} is no file or folder here, so it was taken for a Hub data set"
        raise type(error)(f"{opening}: {error}. {usage()}.") from None
    rows = (row for name, path in snapshot.files for row in read_rows(path, f"{source}, {name}"))
    paths = [path for _, path in snapshot.files]
    return Listing(source, parse_tasks(rows, source), snapshot.commit, paths=paths)


def _accepts(request: Request) -> bool:
    return not request.is_path and bool(_NAME.fullmatch(request.name))


SOURCE = TaskSource("a Hub data set as owner/name", _accepts, _list)
