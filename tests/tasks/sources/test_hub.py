"""The real client against a Hub of our own. It reads its settings at import, hence a process."""

import os
import subprocess
import sys

import pytest

from refute.core.errors import InputError
from refute.tasks.sources.hub.splits import converted_train_files, default_config, train_files
from tests.tasks.hub_server import COMMIT, HubServer, as_parquet

OLD, NEW = COMMIT, "b" * 40
CLIENT = """
import sys
from refute.core.errors import RefuteError
from refute.tasks.sources.hub import download as hub
from refute.tasks import load_tasks
hub.TIMEOUT_SECONDS = float(sys.argv[1])
try:
    tasks = load_tasks(*sys.argv[2:])
    print(tasks.revision, *tasks)
except RefuteError as error:
    print(type(error).__name__, error)
"""


def parquet(*ids):
    return as_parquet([{"problem_id": name, "wrong_code": "x"} for name in ids])


class Hub(HubServer):
    def __init__(self, home):
        super().__init__(
            {
                "data/train-00001-of-00002.parquet": parquet("2B"),
                "data/train-00000-of-00002.parquet": parquet("1A"),
                "data/test-00000-of-00001.parquet": parquet("9Z"),
            }
        )
        self.home = home

    def load(self, *source, timeout=30, **env):
        ours = {k: v for k, v in os.environ.items() if not k.startswith(("HF_", "HUGGING"))}
        ours |= {
            "HF_ENDPOINT": self.url,
            "HF_HOME": str(self.home / "hf"),
            "HF_HUB_ETAG_TIMEOUT": "1500000000",
            "HF_HUB_DOWNLOAD_TIMEOUT": "300",
            "no_proxy": "127.0.0.1",
        }
        command = [sys.executable, "-c", CLIENT, str(timeout), *source]
        done = subprocess.run(
            command, env=ours | env, cwd=self.home, capture_output=True, text=True, timeout=60
        )
        assert done.stderr == ""
        return done.stdout.strip()


@pytest.fixture
def hub(tmp_path):
    with Hub(tmp_path) as hub:
        yield hub


def test_the_train_split_is_fetched_once_and_then_works_offline(hub):
    assert hub.load() == f"{OLD} 1A 2B"
    hub.requests.clear()
    assert hub.load() == f"{OLD} 1A 2B"
    assert not any("/resolve/" in path for path in hub.requests)
    assert hub.load(HF_HUB_OFFLINE="1") == f"{OLD} 1A 2B"
    hub.stop()
    assert hub.load() == f"{OLD} 1A 2B"


def test_a_new_commit_is_fetched_and_a_pinned_one_needs_no_request(hub):
    hub.load()
    hub.branches["main"], hub.commits[NEW] = NEW, {"train.parquet": parquet("3C")}
    assert hub.load() == f"{NEW} 3C"
    hub.requests.clear()
    assert hub.load(f"bethgelab/REFUTE@{OLD}") == f"{OLD} 1A 2B"
    assert hub.requests == []


def test_the_conversion_stands_in_for_the_main_branch_only(hub):
    hub.commits = {OLD: {"train.csv": b""}, NEW: {"default/train/0000.parquet": parquet("3C")}}
    hub.branches |= {"refs/convert/parquet": NEW, "v1": OLD}
    assert hub.load() == f"{NEW} 3C"
    assert "no parquet files" in hub.load("bethgelab/REFUTE@v1")
    assert "no revision v2" in hub.load("bethgelab/REFUTE@v2")


def test_the_card_says_which_files_are_the_train_split(hub):
    files = [{"split": "train", "path": "data/test-*"}, {"split": "old", "path": "data/train-*"}]
    hub.card = {"configs": [{"config_name": "default", "data_files": files}]}
    assert hub.load() == f"{OLD} 9Z"


def test_a_revoked_token_is_named(hub):
    assert "refused the token; check HF_TOKEN" in hub.load(HF_TOKEN="revoked")


def test_a_damaged_copy_is_fetched_again(hub):
    hub.load()
    next(hub.home.rglob("*.parquet")).write_bytes(b"PAR1")
    assert hub.load() == f"{OLD} 1A 2B"


def test_a_page_in_place_of_a_file_is_not_cached(hub):
    hub.commits[OLD] = {"train.parquet": b"<html>Log in</html>"}
    assert "not a whole parquet file" in hub.load()
    assert not list(hub.home.rglob("*.parquet"))


@pytest.mark.parametrize(
    ("trouble", "cause"),
    [
        ({"status": 503}, "HTTP status 503"),
        ({"status": 200}, "cannot be understood"),
        ({"hang_on": "/"}, "did not answer"),
        ({"hang_on": "/cdn/"}, "did not answer"),
        (None, "cannot be reached"),
    ],
)
def test_trouble_is_reported_with_a_pointer_to_other_sources(hub, trouble, cause):
    if trouble:
        vars(hub).update(trouble)
    else:
        hub.stop()
    message = hub.load(timeout=0.5 if cause == "did not answer" else 30)
    assert message.startswith("MachineError")
    assert cause in message
    assert "--tasks" in message


def test_a_mistyped_folder_is_said_to_have_been_taken_for_a_data_set(hub):
    message = hub.load("contests/nwrec")
    assert message.startswith("InputError contests/nwrec is no file or folder here")
    assert "no such data set" in message


@pytest.mark.parametrize(
    ("names", "chosen"),
    [
        (["tasks.parquet", "README.md"], ["tasks.parquet"]),
        (["test.parquet", "constraints.parquet"], []),
        (["a/train/0.parquet", "default/train/0.parquet"], ["default/train/0.parquet"]),
        (["only/train/0.parquet", "only/test/0.parquet"], ["only/train/0.parquet"]),
        (["train/0.parquet", "test/like_train.parquet"], ["train/0.parquet"]),
        (["data/hard-00000-of-00001.parquet"], []),
        (["train.jsonl.gz", "authors.parquet"], []),
        (["._a.parquet", "__MACOSX/train.parquet", "a.parquet"], ["a.parquet"]),
        (["train.csv", "train.parquet"], ["train.parquet"]),
    ],
)
def test_the_split_is_told_from_file_names(names, chosen):
    assert train_files(names) == chosen


def test_several_configurations_are_never_mixed():
    with pytest.raises(InputError, match=r"several configurations \(a, b\)"):
        train_files(["a/train.parquet", "b/train.parquet"])


@pytest.mark.parametrize(
    ("config", "chosen"),
    [
        ({"data_files": "*.parquet"}, ["a"]),
        ({"data_files": ["x/test.parquet", "./a.*", "a.parquet"]}, ["x/test", "a"]),
        ({"data_files": [{"split": "train", "path": ["x/**/b.parquet"]}]}, ["x/y/b"]),
        ({"data_files": [{"split": "test", "path": "**"}]}, []),
        ({"data_dir": "x"}, ["x/train"]),
        ({"data_dir": "x/", "data_files": "y/*"}, ["x/y/b"]),
        ({"data_files": [7, {"split": "train"}]}, []),
    ],
)
def test_a_configuration_picks_files_by_pattern_or_folder(config, chosen):
    names = [f"{name}.parquet" for name in ("a", "x/train", "x/test", "x/y/b")]
    assert train_files(names, config) == [f"{name}.parquet" for name in chosen]


def test_the_card_marks_the_default_configuration():
    first, second = {"config_name": "a"}, {"config_name": "b", "default": True}
    assert default_config([first, second]) is second and default_config([first]) is first
    names = ["a/train/0000.parquet", "b/train/0000.parquet", "b/hard/0000.parquet"]
    assert converted_train_files(names, second) == ["b/train/0000.parquet"]
    with pytest.raises(InputError, match=r"several configurations \(a, c\)"):
        default_config([first, {"config_name": "c"}])


def test_a_conversion_of_a_part_or_of_another_split_is_not_the_train_split():
    assert converted_train_files(["default/hard/0000.parquet"], {}) == []
    with pytest.raises(InputError, match="only a part"):
        converted_train_files(["default/partial-train/0000.parquet"], {})
