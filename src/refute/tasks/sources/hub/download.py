"""Fetching the train split of a data set from the Hugging Face Hub.

The client's `hf_hub_download` takes its time-outs from the environment and retries for minutes.
So files come through the client's session, with its endpoint, token and proxy, on our deadlines.
"""

import re
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from pathlib import Path, PurePosixPath

from huggingface_hub import HfApi, constants, errors, get_session, hf_hub_url
from huggingface_hub.utils import build_hf_headers, hf_raise_for_status  # type: ignore

from refute.core.errors import InputError, MachineError, RefuteError
from refute.storage.atomic import check_writable, replace_file
from refute.storage.records import check_size
from refute.tasks.sources.files import parquet
from refute.tasks.sources.hub.cache import HubCache, Snapshot

# How long the Hub may stay silent before the cached copy is used, or loading stops.
TIMEOUT_SECONDS = 8.0

# The Hub converts the main branch of every public data set to parquet on this branch.
_CONVERTED = "refs/convert/parquet"
_OTHER_SPLITS = {"test", "testing", "eval", "evaluation", "validation", "valid", "val", "dev"}


def fetch(repo: str, revision: str, on_progress: Callable[[str], None]) -> Snapshot:
    """The files at `revision`, or the copy from last time if the Hub does not give them."""
    cache = HubCache(Path(constants.HF_ASSETS_CACHE, "refute", repo.replace("/", "--")))
    cached = cache.find(revision)
    if cached and cached.commit == revision:
        return cached
    try:
        commit, names = _list_split(repo, revision)
        if cached and cached.commit == commit:
            return cached
        snapshot = cache.find(commit)
        if snapshot is None:
            snapshot = Snapshot(commit, tuple((n, cache.file_path(commit, n)) for n in names))
            for name, path in snapshot.files:
                on_progress(f"Downloading {name} of {repo}")
                _download(repo, commit, name, path)
            cache.store(commit, snapshot)
        cache.store(revision, snapshot)
    except RefuteError as error:
        if cached is None:
            raise
        on_progress(f"{repo}: {error}; using the cached copy of commit {cached.commit[:12]}")
        return cached
    return snapshot


def train_files(names: Iterable[str]) -> list[str]:
    """The parquet files of the train split, by the Hub's rules for naming files."""
    tables = sorted(name for name in names if name.endswith(".parquet"))
    words = {name: set(re.split(r"[^a-z]+", name.lower())) for name in tables}
    train = [name for name in words if words[name] & {"train", "training"}]
    if not any(found & _OTHER_SPLITS for found in words.values()):
        train = train or tables
    configs: dict[str, list[str]] = {}
    for name in train:
        folders = [part for part in PurePosixPath(name).parts[:-1] if part != "train"]
        configs.setdefault(folders[0] if folders else "", []).append(name)
    for config in ("default", "data", ""):
        if config in configs:
            return configs[config]
    if len(configs) > 1:
        raise InputError(f"it has several configurations ({', '.join(configs)}) and no default")
    return train


def _list_split(repo: str, revision: str) -> tuple[str, list[str]]:
    commit, names = _list_files(repo, revision)
    # The conversion follows the main branch, so it cannot stand for any other revision.
    if not train_files(names) and revision == "main":
        commit, names = _list_files(repo, _CONVERTED, may_be_absent=True)
    if not (files := train_files(names)):
        raise InputError(f"it has no parquet files for the split train at revision {revision}")
    return commit, files


def _list_files(repo: str, revision: str, may_be_absent: bool = False) -> tuple[str, list[str]]:
    answer: Future[tuple[str, list[str]]] = Future()

    def ask() -> None:
        try:
            info = HfApi().dataset_info(repo, revision=revision, timeout=TIMEOUT_SECONDS)
            if not isinstance(info.sha, str):
                raise ValueError("its answer names no commit")
            answer.set_result((info.sha, [str(file.rfilename) for file in info.siblings or ()]))
        except Exception as error:
            answer.set_exception(error)

    # The client's timeout covers neither a DNS lookup nor a slow trickle, so wait on a thread.
    threading.Thread(target=ask, daemon=True).start()
    try:
        return answer.result(TIMEOUT_SECONDS)
    except errors.RevisionNotFoundError:
        if may_be_absent:
            return "", []
        raise InputError(f"it has no revision {revision}") from None
    except Exception as error:
        raise _explained(error) from None


def _download(repo: str, commit: str, name: str, path: Path) -> None:
    try:
        check_writable(path)
    except InputError as error:
        raise MachineError(f"{error}; set HF_HOME to another folder") from None
    with replace_file(path) as file:
        size, end = 0, b""
        for chunk in _chunks(repo, commit, name):
            size, end = size + len(chunk), (end + chunk[-4:])[-4:]
            check_size(size, name)
            file.write(chunk)
        if end != parquet.SIGNATURE:  # A proxy's login page, say, must not enter the cache.
            raise MachineError(f"what the Hub sent for {name} is not a whole parquet file")


def _chunks(repo: str, commit: str, name: str) -> Iterator[bytes]:
    try:
        url = hf_hub_url(repo, name, repo_type="dataset", revision=commit)
        with get_session().stream(
            "GET", url, headers=build_hf_headers(), timeout=TIMEOUT_SECONDS, follow_redirects=True
        ) as response:
            hf_raise_for_status(response)
            yield from response.iter_bytes()
    except Exception as error:
        raise _explained(error) from None


def _explained(error: Exception) -> RefuteError:
    """The client raises its own errors, its HTTP library's, and whatever an odd answer causes."""
    hub = f"the Hub at {re.sub(r'//[^/]*@', '//', constants.ENDPOINT)}"
    if isinstance(error, errors.GatedRepoError):
        return MachineError("it is gated; ask for access on its Hub page, then run `hf auth login`")
    if isinstance(error, errors.RepositoryNotFoundError):
        return InputError(f"{hub} has no such data set (if it is private, run `hf auth login`)")
    if isinstance(error, errors.HFValidationError):
        return InputError("that is not a valid name for a data set")
    if isinstance(error, errors.OfflineModeIsEnabled):
        return MachineError("HF_HUB_OFFLINE is set, so the Hub was not asked")
    if isinstance(error, errors.HfHubHTTPError):
        return MachineError(f"{hub} answered with HTTP status {error.response.status_code}")
    if "Timeout" in type(error).__name__:
        return MachineError(f"{hub} did not answer within {TIMEOUT_SECONDS:g} seconds")
    if isinstance(error, ValueError | TypeError | KeyError):
        return MachineError(f"{hub} gave an answer that cannot be understood ({error})")
    return MachineError(f"{hub} cannot be reached ({error})")
