"""Finding an id as people and spreadsheets write it."""

import difflib
import re
from collections.abc import Iterable


class Names:
    """A set of names. An exact match wins; a loose one counts only if there is just one."""

    def __init__(self, names: Iterable[str]) -> None:
        self._exact = dict.fromkeys(names)
        self._loose: dict[str, list[str]] = {}
        for name in self._exact:
            self._loose.setdefault(_loosened(name), []).append(name)

    def find(self, key: object) -> str | None:
        if isinstance(key, bool) or not isinstance(key, str | int | float):
            return None
        if (name := str(key).strip()) in self._exact:
            return name
        matches = self._loose.get(_loosened(name), [])
        return matches[0] if len(matches) == 1 else None

    def near(self, key: object) -> list[str]:
        """The few names that `key` may be a typo of, best first."""
        close = difflib.get_close_matches(_loosened(str(key)[:200]), self._loose)
        return [name for loose in close for name in self._loose[loose]]


def _loosened(name: str) -> str:
    # A spreadsheet turns 0042 into 42, and a data frame turns that into 42.0.
    if re.fullmatch(r"[0-9]+(\.0)?", name):
        return name.removesuffix(".0").lstrip("0") or "0"
    return name.casefold()
