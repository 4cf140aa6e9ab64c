"""Fills the template of an audit's page."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from refute.core.verdict import cut
from refute.core.version import VERSION
from refute.report.page.templates import environment_of, fill
from refute.workflows.audit.results import (
    AuditReport,
    Column,
    ContestAudit,
    Mark,
    Remark,
    Row,
    Severity,
    Topic,
)

# These have a part of their own. What to mend first only counts them.
_PROBED = (Topic.LAX_CHECKER, Topic.LAX_VALIDATOR, Topic.OTHER_BOUND, Topic.UNREACHED)
# An input is for reading, not for copying: a screen or two of it, however many there are.
_MAX_TEXT_CHARACTERS = 2000
# A matrix has thousands of cells.
_MAX_INFO_CHARACTERS = 200
# The axis of times ends between these multiples of the limit, so that the limit shows well.
_AXIS_ENDS = (1.25, 3)
_ODD = re.compile(r"[^ -~\n]")


@dataclass(frozen=True)
class _Time:
    """A solution's worst time. `share` is its part of the axis."""

    solution: Column
    seconds: float
    row: Row
    share: float


def render_audit(audit: ContestAudit) -> bytes:
    environment = environment_of(__package__)
    environment.filters |= {"shown": _shown, "seconds": _seconds, "grouped": _grouped}
    environment.filters["brief"] = lambda text: cut(text, _MAX_INFO_CHARACTERS)
    environment.globals |= {"Mark": Mark, "Severity": Severity, "Topic": Topic, "probed": _PROBED}
    environment.globals |= {"by_topic": _by_topic, "worst_times": _times, "axis_end": _axis_end}
    return fill(environment, "audit.html", ("audit.css", "matrix.js"), audit=audit, version=VERSION)


def _shown(text: bytes, marks_spaces: bool = False) -> str:
    """Bytes and characters that would not show are written as escapes."""
    decoded = cut(text.decode(errors="backslashreplace"), _MAX_TEXT_CHARACTERS)

    def escaped(found: re.Match[str]) -> str:
        return found[0] if found[0].isprintable() else found[0].encode("unicode_escape").decode()

    decoded = _ODD.sub(escaped, decoded)
    return decoded.replace(" ", "\u00b7").replace("\n", "\u21b5\n") if marks_spaces else decoded


def _seconds(seconds: float) -> str:
    return f"{seconds:.2f}" if seconds < 10 else f"{seconds:.1f}"


def _grouped(items: Iterable[object], attribute: str) -> dict[str, list[object]]:
    """Unlike Jinja's `groupby`, it keeps the order."""
    groups = defaultdict[str, list[object]](list)
    for each in items:
        groups[getattr(each, attribute)].append(each)
    return dict(groups)


def _by_topic(report: AuditReport) -> dict[Topic, list[Remark]]:
    own = {topic: [each for each in report.remarks if each.topic is topic] for topic in Topic}
    return {topic: remarks for topic, remarks in own.items() if remarks}


def _axis_end(report: AuditReport) -> float:
    worst = (found[0] for each in report.solutions if (found := report.slowest(each.name)))
    most, limit = max(worst, default=0), report.time_limit
    return min(max(most, _AXIS_ENDS[0] * limit), _AXIS_ENDS[1] * limit) if limit else most or 1


def _times(report: AuditReport) -> list[_Time]:
    end = _axis_end(report)
    worst = ((each, report.slowest(each.name)) for each in report.solutions)
    return [_Time(each, *found, min(found[0] / end, 1)) for each, found in worst if found]
