"""The settings under which a package's tests are checked."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from refute.tasks.sources.kattis.package import Package, mapping, parse_yaml
from refute.tasks.sources.packages.tree import MAX_DEPTH, Unusable

PLAN = "generators/generators.yaml"  # how BAPCtools makes the tests
_SETTINGS_FILES = ("testdata.yaml", "test_group.yaml")
_PARTS = ("secret", "sample")

_Place = tuple[str, ...]


@dataclass(frozen=True)
class Group:
    """The arguments for some tests' validators, as the package wrote them."""

    input_flags: object
    output_flags: object


@dataclass
class _Layout:
    """The settings at each place under data/, and the places that hold tests."""

    settings: dict[_Place, Mapping[str, Any]] = field(default_factory=dict)
    with_tests: dict[_Place, None] = field(default_factory=dict)
    seen: set[object] = field(default_factory=set)

    def inherited(self, place: _Place, *keys: str) -> object:
        for length in range(len(place), -1, -1):
            settings = self.settings.get(place[:length], {})
            for key in keys:
                if key in settings:
                    return settings[key]
        return None

    def group_at(self, place: _Place) -> Group:
        return Group(
            self.inherited(place, "input_validator_args", "input_validator_flags"),
            self.inherited(place, "output_validator_args", "output_validator_flags"),
        )


def read_groups(package: Package) -> list[Group]:
    """One entry for each place that holds tests, the secret ones first."""
    layout = _read_layout(package)
    places = []
    for part in _PARTS:
        places += [place for place in layout.with_tests if place[:1] == (part,)] or [(part,)]
    if any(layout.inherited(place, "args") for place in places):
        raise Unusable("its solutions are run with command-line arguments")
    return list(map(layout.group_at, places))


def groups_of_tests(package: Package, names: Iterable[str]) -> dict[str, Group]:
    """The settings of each test, whose name is its path under data/ without the suffix."""
    layout = _read_layout(package)
    return {name: layout.group_at(tuple(f"{name}.in".split("/"))) for name in names}


def _read_layout(package: Package) -> _Layout:
    layout = _Layout()
    # Repositories often leave the secret tests to be generated, settings files and all.
    plan = package.optional_text(PLAN)
    if "validator_" in plan:
        _scan_yaml(parse_yaml(plan, package.folder / PLAN), (), layout)
    _scan_folder(package, package.folder / "data", (), layout)
    return layout


def _scan_folder(package: Package, folder: Path, place: _Place, layout: _Layout) -> None:
    layout.seen.add(os.path.realpath(folder))
    entries = package.tree.entries(folder)
    names = {entry.name for entry in entries}
    for name in _SETTINGS_FILES:
        if name in names:
            layout.settings[place] = parse_yaml(package.text(folder / name), folder / name)
    if any(entry.suffix == ".files" and os.path.isdir(entry) for entry in entries):
        raise Unusable("its tests bring further files for the solutions to read")
    tests = [entry for entry in entries if entry.suffix == ".in"]
    for test in tests:
        own = test.with_suffix(".yaml")
        if own.name in names and os.path.exists(own):
            layout.settings[*place, test.name] = parse_yaml(package.text(own), own)
            layout.with_tests[*place, test.name] = None
        else:
            layout.with_tests[place] = None
    below = [entry for entry in entries if os.path.isdir(entry) and (place or entry.name in _PARTS)]
    if len(place) > 1 and place in layout.settings and not below and not tests:
        layout.with_tests[place] = None  # A group whose tests are yet to be generated.
    for entry in below:
        if len(place) < MAX_DEPTH and os.path.realpath(entry) not in layout.seen:
            _scan_folder(package, entry, (*place, entry.name), layout)


def _scan_yaml(node: Mapping[str, Any], place: _Place, layout: _Layout) -> None:
    layout.seen.add(id(node))  # YAML aliases can form cycles.
    for name in _SETTINGS_FILES:
        if name in node:
            layout.settings[place] = mapping(node[name])
    if node.get("include"):
        layout.with_tests[place] = None
    for name, child in plan_children(node.get("data")):
        if mapping(child).keys().isdisjoint(("data", "include", *_SETTINGS_FILES)):
            if own := mapping(mapping(child).get("yaml")):
                layout.settings[*place, name] = own
            layout.with_tests[(*place, name) if own else place] = None
        elif len(place) < MAX_DEPTH and id(child) not in layout.seen:
            _scan_yaml(child, (*place, name), layout)


def plan_children(data: object) -> Iterator[tuple[str, Any]]:
    """The entries of a list are numbered, so their names may repeat."""
    if not isinstance(data, list):
        yield from ((str(name), child) for name, child in mapping(data).items())
        return
    width = len(str(len(data)))
    for number, entry in enumerate(data, 1):
        for name, child in mapping(entry).items():
            yield name if name in _PARTS else f"{number:0{width}}-{name}", child
