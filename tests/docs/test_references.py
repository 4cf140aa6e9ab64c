"""Every link, repository path and name from the source that the docs mention exists."""

import functools
import re
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from tests.docs.pages import PAGES, ROOT, tokens

SOURCE = ROOT / "src" / "refute"
DEVELOPER_PAGES = ["architecture.md", "contributing.md"]
# The manual also names the reader's own files and folders, such as `data/sample`.
OUR_PATH = re.compile(r"(src|tests|docs|benchmarks|examples)/\S+|\S+/\S+\.(py|c)(::\w+)?")
ANY_PATH = re.compile(r"[\w.-]*/[\w./:-]*|[\w.-]+\.(py|c|h|md|toml)")
NAME = re.compile(r"([A-Za-z_][\w.]*)(\(.*\))?")


def code(text, *kinds):
    return [token.content for token in tokens(text) if token.type in kinds]


def anchors(page):
    """As GitHub derives them from the headings."""
    blocks = MarkdownIt().parse(page.read_text())
    titles = [blocks[i + 1].content for i, each in enumerate(blocks) if each.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def broken_links(text, page):
    for token in tokens(text):
        link = token.attrs.get("href") or token.attrs.get("src")
        if not link or (parts := urlsplit(link)).scheme:
            continue
        target = (page.parent / unquote(parts.path)).resolve() if parts.path else page
        is_ours = target.exists() and ROOT.resolve() in target.resolve().parents
        if not is_ours or (parts.fragment and parts.fragment not in anchors(target)):
            yield link


def missing_paths(text, page):
    """A path starts at the repository, the package or the page. `NAME` is a placeholder."""
    in_spans = ANY_PATH if page.name in DEVELOPER_PAGES else OUR_PATH
    for kind, pattern in {"code_inline": in_spans, "fence": OUR_PATH}.items():
        for word in " ".join(code(text, kind)).split():
            if module := re.fullmatch(r"benchmarks\.(\w+)", word):
                word = f"benchmarks/{module[1]}.py"
            if pattern.fullmatch(word) and "NAME" not in word and not exists(word, page):
                yield word


def exists(word, page):
    path, _, test = word.partition("::")
    found = [base / path for base in (ROOT, SOURCE, page.parent) if (base / path).exists()]
    return bool(found) and (not test or f"def {test}(" in found[0].read_text())


@functools.cache
def words_of_the_code():
    paths = [*SOURCE.rglob("*.py"), *(ROOT / "tests").rglob("*.py"), ROOT / "pyproject.toml"]
    texts = [path.read_text() for path in paths if path.name != "test_references.py"]
    return {word for text in texts for word in re.findall(r"\w+", text)}


def missing_names(text):
    for span in code(text, "code_inline"):
        name = None if ANY_PATH.fullmatch(span) else NAME.fullmatch(span)
        if name and not words_of_the_code() >= set(name[1].split(".")):
            yield span


each_page = pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "tests/released/README.md"], ids=lambda p: str(p.relative_to(ROOT))
)


@each_page
def test_a_pages_links_lead_somewhere(page):
    assert list(broken_links(page.read_text(), page)) == []


@each_page
def test_a_pages_paths_exist(page):
    assert list(missing_paths(page.read_text(), page)) == []


@pytest.mark.parametrize("name", DEVELOPER_PAGES)
def test_the_developer_pages_name_only_what_the_code_has(name):
    assert list(missing_names((ROOT / "docs" / name).read_text())) == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in PAGES[1:] if f"](docs/{page.name}) |" not in readme] == []


def test_stale_references_are_noticed():
    page = ROOT / "docs" / "architecture.md"
    links = "[a](gone.md) [b](python.md#gone) [c](python.md#rewards) ![d](../../outside.png)"
    assert list(broken_links(links, page)) == ["gone.md", "python.md#gone", "../../outside.png"]
    paths = "`judge/judge.py` `runs/log.py` `gone/` `benchmarks.gone` `tests/support.py::gone`"
    expected = ["runs/log.py", "gone/", "benchmarks/gone.py", "tests/support.py::gone"]
    assert list(missing_paths(paths, page)) == expected
    assert list(missing_names("`Task.from_row(row)` `Task.no_such_name`")) == ["Task.no_such_name"]
