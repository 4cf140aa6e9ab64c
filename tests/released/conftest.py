import shutil

import pytest

from refute.cli import main
from tests.models.scripted import ScriptedServer
from tests.released.model import answer
from tests.released.stored import FILES


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A copy of the stored files, as the working folder."""
    copy = shutil.copytree(FILES, tmp_path / "files")
    monkeypatch.chdir(copy)
    return copy


@pytest.fixture
def command(folder, capsys):
    """Runs a command in this process, checks its exit status, and returns what it printed."""

    def command(*arguments, status=0):
        returned = main(arguments)
        printed = capsys.readouterr()
        assert returned == status, printed.err
        return printed

    return command


@pytest.fixture
def server():
    with ScriptedServer(answer) as running:
        yield running
