"""Printing. What a model or a solution wrote stays text: no markup and no control codes."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest

from refute.core.plain_text import one_line as one_line
from refute.core.plain_text import plain as plain

# Without a terminal, progress goes to a log, which a long run should not flood.
_LOG_EVERY_SECONDS = 30


def say(text: str = "", style: str | None = None) -> None:
    """Print a result. Lines are never wrapped, so that they can be searched and copied."""
    encoding = sys.stdout.encoding or "utf-8"
    text = plain(text).encode(encoding, "backslashreplace").decode(encoding)
    if style and sys.stdout.isatty():
        from rich.console import Console

        Console().out(text, style=style, highlight=False)
    else:
        print(text)


def warn(text: str) -> None:
    print(plain(text), file=sys.stderr)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def table(
    header: Sequence[str],
    rows: Sequence[Sequence[str | int]],
    styles: Sequence[str | None] = (),
    figures_from: int | None = None,
) -> None:
    """Integers and the columns from `figures_from` on are right-aligned. One style a row."""
    header = [one_line(cell) for cell in header]
    cells = [[f"{c:,}" if isinstance(c, int) else one_line(c) for c in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(header, *cells, strict=True)]
    numeric = [any(isinstance(row[i], int) for row in rows) for i in range(len(header))]
    if figures_from is not None:
        numeric[figures_from:] = [True] * (len(header) - figures_from)
    for line, style in zip_longest([header, *cells], ["bold", *styles]):
        padded = (
            cell.rjust(width) if right else cell.ljust(width)
            for cell, width, right in zip(line, widths, numeric, strict=True)
        )
        say("  ".join(padded).rstrip(), style)


@contextlib.contextmanager
def progress(doing: str) -> Iterator[Callable[..., None]]:
    """Yields a function of (done, total, note): a bar on a terminal, or else log lines."""
    if not sys.stderr.isatty():
        logged = time.monotonic()

        def log(done: int, total: int, note: str = "") -> None:
            nonlocal logged
            if time.monotonic() > logged + _LOG_EVERY_SECONDS or done in (0, total):
                logged = time.monotonic()
                warn(f"{doing}: {done:,} of {total:,}{note and ', '}{note}")

        yield log
        return

    from rich import progress as bars
    from rich.console import Console

    columns = (
        *(doing, bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeElapsedColumn()),
        bars.TextColumn("{task.description}", markup=False),
    )
    console = Console(stderr=True)
    with bars.Progress(*columns, console=console, transient=True, refresh_per_second=4) as bar:
        line = bar.add_task("", total=None)
        yield lambda done, total, note="": bar.update(
            line, completed=done, total=total, description=one_line(note)
        )


@contextlib.contextmanager
def activity() -> Iterator[Callable[[str], None]]:
    """Yields a function that shows, on a terminal only, what is being done."""
    if not sys.stderr.isatty():
        yield lambda text: None
        return

    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status("Loading tasks") as status:
        yield lambda text: status.update(Text(one_line(text)))
