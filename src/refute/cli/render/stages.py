"""Progress for a command that goes through stages, one after another."""

import contextlib
from collections.abc import Callable, Iterator

from refute.cli.render.terminal import progress


@contextlib.contextmanager
def stages() -> Iterator[Callable[[str, int, int], None]]:
    """Yields a function of (stage, done, total). A stage with nothing to do is not shown."""
    with contextlib.ExitStack() as bar:
        shows: dict[str, Callable[..., None]] = {}

        def show(stage: str, done: int, total: int) -> None:
            if total and stage not in shows:
                bar.close()
                shows[stage] = bar.enter_context(progress(stage))
            if total:
                shows[stage](done, total)

        yield show
