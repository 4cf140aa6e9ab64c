"""Our copies of Hub data sets, kept under the Hub client's own cache folder."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from refute.core.digest import digest
from refute.storage.atomic import replace_file


@dataclass(frozen=True)
class Snapshot:
    """The train split at one commit: each file's name on the Hub, and where it lies here."""

    commit: str
    files: tuple[tuple[str, Path], ...]


@dataclass(frozen=True)
class HubCache:
    """One data set's files, and for each revision an index of their names and hashes."""

    folder: Path

    def file_path(self, commit: str, name: str) -> Path:
        # Both come from the server, so neither is trusted as a path.
        return self.folder / f"{digest(commit, name)}.parquet"

    def find(self, revision: str) -> Snapshot | None:
        """The snapshot last stored for a revision, unless it is absent or damaged."""
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
            index = json.loads(self._index_path(revision).read_bytes())
            commit, hashes = str(index["commit"]), index["files"]
            files = tuple((name, self.file_path(commit, name)) for name in hashes)
            if files and all(_sha256(path) == hashes[name] for name, path in files):
                return Snapshot(commit, files)
        return None

    def store(self, revision: str, snapshot: Snapshot) -> None:
        hashes = {name: _sha256(path) for name, path in snapshot.files}
        with replace_file(self._index_path(revision)) as file:
            file.write(json.dumps({"commit": snapshot.commit, "files": hashes}).encode())

    def _index_path(self, revision: str) -> Path:
        return self.folder / f"{quote(revision, safe='')}.json"


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
