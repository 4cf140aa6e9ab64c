import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from refute.core.errors import InputError, MachineError
from refute.storage import atomic
from refute.storage.atomic import check_writable, replace_file

PRELUDE = "import os, pathlib; from refute.storage.atomic import replace_file\n"


@pytest.fixture(params=["nameless", "named"])
def path(request, tmp_path, monkeypatch):
    if request.param == "named":
        monkeypatch.setattr(atomic, "_open_nameless", lambda folder: None)
    return tmp_path / "out.json"


def write(path, data=b"new"):
    with replace_file(path) as file:
        file.write(data)


def test_the_old_file_stays_until_the_new_one_is_whole(path):
    path.write_bytes(b"old")
    with replace_file(path) as file:
        file.write(b"new")
        file.flush()
        assert path.read_bytes() == b"old"
    assert path.read_bytes() == b"new"
    assert os.listdir(path.parent) == [path.name]


def test_an_interruption_changes_nothing(path):
    path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), replace_file(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert path.read_bytes() == b"old"
    assert os.listdir(path.parent) == [path.name]


def test_a_kill_leaves_no_temporary_file(tmp_path):
    code = "with replace_file(pathlib.Path('f')) as f: f.write(b'x'); os.kill(os.getpid(), 9)"
    done = subprocess.run([sys.executable, "-c", PRELUDE + code], cwd=tmp_path)
    assert done.returncode == -signal.SIGKILL
    assert os.listdir(tmp_path) == []


def test_a_new_file_follows_the_umask_and_an_old_one_keeps_its_mode(path):
    before = os.umask(0o027)
    try:
        write(path)
    finally:
        os.umask(before)
    assert path.stat().st_mode & 0o777 == 0o640
    path.chmod(0o600)
    write(path)
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_link_is_followed(path):
    path.symlink_to("elsewhere")
    write(path)
    assert path.is_symlink()
    assert (path.parent / "elsewhere").read_bytes() == b"new"


def test_writers_at_once_leave_one_whole_file(path):
    contents = [bytes([n]) * 1000 for n in range(30)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda data: write(path, data), contents))
    assert path.read_bytes() in contents
    assert os.listdir(path.parent) == [path.name]


def test_redirected_standard_output_is_added_to(tmp_path):
    code = "with replace_file(pathlib.Path('/dev/stdout')) as f: f.write(b'new')"
    with open(tmp_path / "log", "wb", buffering=0) as log:
        log.write(b"old ")
        subprocess.run([sys.executable, "-c", PRELUDE + code], stdout=log, check=True)
    assert (tmp_path / "log").read_bytes() == b"old new"


def test_a_pipe_is_written_through(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    check_writable(pipe)
    with ThreadPoolExecutor(1) as pool:
        read = pool.submit(pipe.read_bytes)
        write(pipe)
    assert read.result() == b"new"
    assert pipe.is_fifo()


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_is_the_machines_fault():
    with open("/dev/full", "wb") as full, pytest.raises(MachineError, match="free some space"):
        write(Path(f"/dev/fd/{full.fileno()}"))


@pytest.mark.parametrize("name", [".", "file/below", "x" * 300, "a\0b", "loop"])
def test_an_unwritable_path_is_bad_input(tmp_path, name):
    (tmp_path / "file").touch()
    (tmp_path / "loop").symlink_to("loop")
    for action in (check_writable, write):
        with pytest.raises(InputError):
            action(tmp_path / name)


def test_the_check_makes_folders_but_no_file(path):
    check_writable(path / "a" / "f")
    assert os.listdir(path / "a") == []
