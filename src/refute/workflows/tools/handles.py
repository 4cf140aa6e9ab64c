"""Large texts, which an agent passes from tool to tool by a handle.

They are kept in the cache under a digest of their content, so a handle outlives a restart.
"""

import re
from hashlib import sha256
from typing import Any

from refute.core.errors import InputError
from refute.core.verdict import cut
from refute.storage.cache import Cache, Entry

# No other entry of the cache has such a key, so a handle can never name a build.
_HANDLE = re.compile("text-[0-9a-f]{16}")
# Models miscopy longer inputs, and pay for each token.
_MAX_INLINE_BYTES = 500
_START_CHARACTERS = 200


def store(cache: Cache, text: bytes) -> str:
    handle = f"text-{sha256(text).hexdigest()[:16]}"
    cache.put(handle, Entry(text))
    return handle


def load(cache: Cache, handle: str) -> bytes:
    if not _HANDLE.fullmatch(handle := handle.strip()):
        raise InputError(f'{handle!r:.60} is not a handle. Give the text of an input as "input"')
    if not (entry := cache.get(handle)):
        raise InputError(f"no text has the handle {handle}: check its digits, or make it again")
    return entry.content


def shown_input(cache: Cache, given: bytes) -> dict[str, Any]:
    """The key `input` only ever holds a whole input, so that nobody submits a part of one."""
    if len(given) <= _MAX_INLINE_BYTES:
        return {"input": given.decode(errors="replace")}
    start = cut(given, _START_CHARACTERS)
    return {"input_handle": store(cache, given), "input_bytes": len(given), "input_start": start}
