"""The fingerprint, on a copy of the package with made-up metadata of its libraries."""

import shutil
import sys
from pathlib import Path

import pytest

import refute
from refute.judge import fingerprint as module


@pytest.fixture
def site(tmp_path):
    unwanted = shutil.ignore_patterns("__pycache__", "starter_set")
    shutil.copytree(Path(refute.__file__).parent, tmp_path / "refute", ignore=unwanted)
    requirements = {
        "refute-1": "Requires-Dist: CheckTestData>=1\nRequires-Dist: pytest; extra == 'test'\n",
        "checktestdata-1": "Requires-Dist: its-parser\n",
        "its_parser-1": "",
        "pytest-1": "",
    }
    for name, lines in requirements.items():
        (tmp_path / f"{name}.dist-info").mkdir()
        (tmp_path / f"{name}.dist-info/METADATA").write_text(f"Metadata-Version: 2.4\n{lines}")
    return tmp_path


@pytest.fixture
def fingerprint_of(runtime):
    def compute(site):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(module, "__file__", str(site / "refute/judge/fingerprint.py"))
            patch.setattr(sys, "path", [str(site)])
            for name in ("source_digest", "_libraries"):
                patch.setattr(module, name, getattr(module, name).__wrapped__)
            return module.fingerprint(runtime)

    module.fingerprint(runtime)  # finds the toolchains while sys.path is still whole
    return compute


def test_a_change_in_any_folder_or_kind_of_file_changes_it(site, fingerprint_of):
    package = site / "refute"
    files = [path for path in sorted(package.rglob("*")) if path.is_file()]
    samples = {(path.parent, path.suffix): path for path in files}.values()
    (package / "new_layer").mkdir()
    seen = {fingerprint_of(site)}
    for path in (*samples, package / "workers/evaluator.py", package / "new_layer/rule.py"):
        with path.open("ab") as file:
            file.write(b"\n")
        changed = fingerprint_of(site)
        assert changed not in seen, path
        seen.add(changed)


@pytest.mark.parametrize(
    ("library", "matters"), [("checktestdata", True), ("its_parser", True), ("pytest", False)]
)
def test_an_upgrade_changes_it_only_for_a_required_library(site, fingerprint_of, library, matters):
    before = fingerprint_of(site)
    (site / f"{library}-1.dist-info").rename(site / f"{library}-2.dist-info")
    assert (fingerprint_of(site) != before) is matters


def test_its_folder_and_compiled_files_do_not_change_it(site, fingerprint_of, tmp_path_factory):
    moved = shutil.copytree(site, tmp_path_factory.mktemp("moved") / "site")
    (moved / "refute/__pycache__").mkdir()
    (moved / "refute/__pycache__/api.pyc").touch()
    assert fingerprint_of(moved) == fingerprint_of(site)
