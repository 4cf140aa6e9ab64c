"""A new source or package format is one object and one line in a list."""

from refute.core.program import Program
from refute.core.task import Task
from refute.tasks import load_tasks
from refute.tasks.rows import parse_tasks
from refute.tasks.selection import Listing
from refute.tasks.source import SOURCES, TaskSource
from refute.tasks.sources.packages.formats import FORMATS
from refute.tasks.sources.packages.problem import Reader
from tests.tasks.files import listed, put


def list_toys(request):
    rows = [(name, {"problem_id": name, "wrong_code": "x"}) for name in request.name.split(":")[1:]]
    return Listing(request.name, parse_tasks(rows, request.name))


TOYS = TaskSource("toy:ID", lambda request: request.name.startswith("toy:"), list_toys)


class ToyPackage(Reader):
    SETTINGS_FILE = "toy.txt"

    def solutions(self, verdict):
        return {verdict: lambda: Program(self.tree.text(self.folder / verdict), "Python 3")}

    def shared_part(self, name):
        return Task(name, None, None, ())

    def tests(self):
        return []


def test_a_listed_source_is_loaded_and_selected_from(request):
    SOURCES.append(f"{__name__}:TOYS")
    request.addfinalizer(SOURCES.pop)
    assert list(load_tasks("toy:a:b:c", limit=2)) == ["a", "b"]


def test_a_listed_package_format_is_discovered(request, tmp_path):
    FORMATS.append(f"{__name__}:ToyPackage")
    request.addfinalizer(FORMATS.pop)
    put(tmp_path / "p", {"toy.txt": "", "accepted": "print(1)", "wrong_answer": "print(2)"})
    assert list(listed(tmp_path)[0]) == ["p/wrong_answer"]
