import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from refute import MachineError
from refute.storage.cache import Cache, Entry


@pytest.fixture
def builds(tmp_path, monkeypatch):
    monkeypatch.setenv("REFUTE_CACHE_DIR", str(tmp_path))
    return tmp_path / "builds"


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[:-1], lambda b: b"X" + b[1:], lambda b: bytes(len(b))]
)
def test_a_damaged_entry_is_made_again(builds, damage):
    cache = Cache()
    cache.put("key", Entry(b"first", {"a": 1}))
    assert cache.get("key") == Entry(b"first", {"a": 1})
    (builds / "key").write_bytes(damage((builds / "key").read_bytes()))
    assert cache.get_or_make("key", lambda: Entry(b"second")).content == b"second"
    assert cache.get("key").content == b"second"


def test_an_entry_under_another_name_is_not_believed(builds):
    cache = Cache()
    cache.put("one", Entry(b"1"))
    (builds / "one").rename(builds / "two")
    assert cache.get("two") is None


def test_only_one_of_many_makes_an_entry(builds):
    made = []

    def make():
        made.append(time.sleep(0.1))
        return Entry(b"x")

    with ThreadPoolExecutor(4) as pool:
        entries = list(pool.map(lambda _: Cache().get_or_make("key", make), range(4)))
    assert len(made) == 1 and entries == [Entry(b"x")] * 4


def test_the_size_limit_evicts_what_was_used_longest_ago(builds, monkeypatch):
    monkeypatch.setenv("REFUTE_CACHE_MB", "1")
    cache = Cache()
    for number in range(12):
        cache.put(str(number), Entry(bytes(200_000)))
        time.sleep(0.02)
        assert cache.get("0")
    assert sum(path.stat().st_size for path in builds.iterdir()) <= 2**20
    assert cache.get("11") and not cache.get("1")


def test_an_unusable_folder_is_named(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("REFUTE_CACHE_DIR", str(tmp_path / "file"))
    with pytest.raises(MachineError, match="REFUTE_CACHE_DIR"):
        Cache()
