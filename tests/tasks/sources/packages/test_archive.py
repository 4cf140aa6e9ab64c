import io
import stat
import tempfile
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refute.core.errors import InputError
from refute.tasks import load_tasks
from refute.tasks.sources.packages import archive
from tests.tasks.files import listed, put

TARGET = "submissions/wrong_answer/plus.py"
PACKAGE = {
    "problem.yaml": "name: Double\n",
    "data/sample/1.in": "1\n",
    "data/sample/1.ans": "2\n",
    "input_validators/check.py": "exit(42)\n",
    "submissions/accepted/right.py": "print(2 * int(input()))\n",
    TARGET: "print(int(input()) + 1)\n",
}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    """A Path stands for a link to it."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as file:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            if isinstance(content, Path):
                entry.external_attr = (stat.S_IFLNK | 0o777) << 16
            file.writestr(entry, str(content), method)
    return data.getvalue()


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    return tmp_path / "scratch"


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("p.zip", PACKAGE),
        ("p-19$linux.zip", PACKAGE),
        ("contest.ZIP", {f"problems/p/{n}": text for n, text in PACKAGE.items()}),
        ("p.zip", {n.replace("/", "\\"): text for n, text in PACKAGE.items()}),
        ("mac.zip", {f"{top}p/{n}": t for n, t in PACKAGE.items() for top in ("", "__MACOSX/")}),
        ("p.zip", PACKAGE | {"a.py": PACKAGE[TARGET], TARGET: Path("../../a.py")}),
    ],
)
def test_an_archive_reads_as_its_folder_and_leaves_nothing(tmp_path, scratch, name, files):
    put(tmp_path, {name: zipped(files)})
    assert listed(tmp_path / name) == listed(put(tmp_path / "p", PACKAGE))
    assert not list(scratch.iterdir())


@pytest.mark.parametrize(
    ("extra", "reason"),
    [
        ({"../x": "x"}, "leads outside"),
        ({"a/../../x": "x"}, "leads outside"),
        ({"..\\x": "x"}, "leads outside"),
        ({"up": Path(".."), "up/x": "x"}, "behind a link"),
        ({"up": Path(".."), "up/x": Path("y")}, "behind a link"),
        ({"a/" * 60 + "x": "x"}, "folders deep"),
        ({"big": "0" * 2_000_000}, "more than the limit of 1 MiB"),
        ({"problem.yaml/x": "x"}, "cannot be unpacked"),
    ],
)
def test_a_bad_archive_is_refused_and_stops_no_other(tmp_path, scratch, monkeypatch, extra, reason):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 1 << 20)
    folder = put(tmp_path / "in", {"bad.zip": zipped(PACKAGE | extra), "good.zip": zipped(PACKAGE)})
    tasks, skipped = listed(folder)
    assert list(tasks) == ["good/plus.py"]
    assert reason in skipped["bad.zip"]
    with pytest.raises(InputError, match=rf"bad\.zip: .*{reason}"):
        load_tasks(folder / "bad.zip")
    assert not list(scratch.iterdir())


def test_an_archive_neither_writes_nor_reads_an_absolute_path(tmp_path):
    own = put(tmp_path, {"own.py": "print(1)"}) / "own.py"
    files = {"w.zip": zipped(PACKAGE | {str(own): "x"}), "r.zip": zipped(PACKAGE | {TARGET: own})}
    tasks, skipped = listed(put(tmp_path / "in", files))
    assert not tasks
    assert {name for name, why in skipped.items() if "outside" in why} == {"w.zip", "r/plus.py"}
    assert own.read_text() == "print(1)"


def test_an_archive_of_a_package_that_lies_beside_it_is_not_read_twice(tmp_path):
    put(tmp_path / "in" / "p", PACKAGE)
    tasks, skipped = listed(put(tmp_path / "in", {"p.zip": zipped(PACKAGE)}))
    assert (list(tasks), list(skipped)) == (["p/plus.py"], ["p.zip: p"])


WHOLE = zipped(PACKAGE)


@settings(max_examples=150)
@given(st.integers(0, len(WHOLE) - 1), st.integers(0, 255))
def test_a_damaged_archive_gives_a_task_or_a_reason(at, byte):
    with tempfile.TemporaryDirectory() as folder:
        put(Path(folder), {"p.zip": WHOLE[:at] + bytes([byte]) + WHOLE[at + 1 :]})
        assert any(listed(Path(folder)))
