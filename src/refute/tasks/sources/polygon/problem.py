"""A Polygon package's solutions and what its tasks share, as problem.xml describes them."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError, fromstring

from refute.core.program import Program
from refute.core.settings import MIB
from refute.core.task import CheckerProtocol, CustomChecker, Example, Interactor, Task, Validator
from refute.storage.text import encodable
from refute.tasks.sources.packages import latex
from refute.tasks.sources.packages.examples import answered, smallest
from refute.tasks.sources.packages.expectation import Expectation
from refute.tasks.sources.packages.problem import Arguments, Reader, Solutions, reading_tool
from refute.tasks.sources.packages.tree import Tree, Unusable
from refute.tasks.sources.polygon.programs import Programs, file_name
from refute.tasks.sources.polygon.tags import tag_expectations
from refute.tasks.stored_tests import StoredTest

# `rejected` is Polygon's tag for a solution that must fail, in whichever way.
_TAGS = {
    "accepted": ("main", "accepted"),
    "wrong_answer": ("wrong-answer", "presentation-error", "rejected"),
    "time_limit_exceeded": ("time-limit-exceeded",),
    "run_time_error": ("failed", "memory-limit-exceeded"),
    "rejected": ("time-limit-exceeded-or-memory-limit-exceeded",),
}
_SECTIONS = ("legend", "input", "output", "interaction", "scoring", "notes")
_TEST_NUMBER = re.compile(r"%(0?\d?)d")
_ASKS_FOR_GROUP = re.compile(r"(?:validator|checker)\s*\.\s*(?:group|testset)|--group|--testset")


class Polygon(Reader):
    SETTINGS_FILE = "problem.xml"

    @cached_property
    def _xml(self) -> Element:
        text = self.tree.text(self.folder / "problem.xml")
        if "<!ENTITY" in text:  # Nested entities can expand to gigabytes.
            raise Unusable("problem.xml declares entities")
        try:
            return fromstring(text.lstrip())
        except (ParseError, ValueError) as error:
            raise Unusable(f"problem.xml is not valid XML: {error}") from None

    def solutions(self, verdict: str) -> Solutions:
        return {
            file_name(source): partial(self._programs.solution, source)
            for tag in _TAGS.get(verdict, ())
            for source in self._xml.iterfind(f"assets/solutions/solution[@tag='{tag}']/source")
        }

    def may_fail(self, name: str, program: Program) -> bool:
        """An extra tag gives a solution another verdict on one testset or group."""
        return any(
            extra.get("tag") not in _TAGS["accepted"]
            for solution in self._entries(name)
            for extra in solution.iterfind("extra-tags/extra-tag")
        )

    def expectations(self, verdict: str, name: str, program: Program) -> list[Expectation]:
        tests = self.tests()
        return [each for entry in self._entries(name) for each in tag_expectations(entry, tests)]

    def validator_arguments(self, shared: Task) -> dict[str, Arguments]:
        own = {
            f"group {flags[-1]}": flags for flags in shared.validator_flags if "--group" in flags
        }
        count = len(shared.validators)
        return {test.name: (own[test.group],) * count for test in self.tests() if test.group in own}

    def _entries(self, name: str) -> list[Element]:
        entries = self._xml.iterfind("assets/solutions/solution")
        return [each for each in entries if name in map(file_name, each.iterfind("source"))]

    def references(self) -> dict[str, Program]:
        return dict(item for item in super().references().items() if not self.may_fail(*item))

    def shared_part(self, name: str) -> Task:
        if any(each.get("run-count", "1") != "1" for each in self._xml.iter("judging")):
            raise Unusable("the problem is of the type multi-pass")
        sources = self._xml.findall("assets/validators/validator/source")
        sources = sources or self._xml.findall("assets/validator/source")
        if not sources:
            raise Unusable("no input validator")
        with reading_tool("validator"):
            validators = tuple(Validator(self._programs.read(source)) for source in sources)
        if (checker := self._xml.find("assets/checker/source")) is None:
            raise Unusable("no checker")
        parts = {key: latex.markdown(latex.preprocess(self._section(key))) for key in _SECTIONS}
        scoring = parts["scoring"] and f"### Scoring\n\n{parts['scoring']}"
        titles = {each.get("language"): each.get("value") for each in self._xml.iter("name")}
        dialogue = parts["interaction"] and f"### Interaction\n\n{parts['interaction']}"
        memory, interactor = self._limit("memory-limit"), self._interactor()
        with reading_tool("checker"):
            checking = self._programs.read(checker)
        return Task(
            problem_id=name,
            target=None,
            reference=None,
            validators=validators,
            validator_flags=self._group_flags(each.program for each in validators),
            examples=self._hidden_examples() if interactor else self._examples(),
            interactor=interactor,
            custom_checker=CustomChecker(
                checking, CheckerProtocol.TESTLIB, self._group_flags([checking])
            ),
            statement=parts["legend"],
            input_format=parts["input"],
            output_format="\n\n".join(filter(None, (parts["output"], dialogue))),
            note="\n\n".join(filter(None, (scoring, parts["notes"]))),
            time_limit_ms=self._limit("time-limit"),
            memory_limit_mb=memory and memory / MIB,
            assumptions=self._programs.named_files.assumptions,
            row={
                "title": titles.get(self._language) or self._xml.get("short-name") or name,
                "source": "Polygon",
                "source_url": self._xml.get("url"),
                "authors": _text(self._properties, "authorName") or None,
                "licence": None,
                "date": None,
            },
        )

    def tests(self) -> list[StoredTest]:
        named = (test.get("group") for test in self._testset.iter("test"))
        groups = [f"group {name}" if name else "" for name in named]
        return [
            self._test(f"tests/{number:02}", given, answer, sample=sample, group=groups[number - 1])
            for number, (given, answer, sample) in enumerate(self._test_files(), 1)
            if os.path.lexists(given)
        ]

    @cached_property
    def _programs(self) -> Programs:
        return Programs(self.folder, self.tree, self._xml)

    def _interactor(self) -> Interactor | None:
        if (asset := self._xml.find("assets/interactor")) is None:
            return None
        with reading_tool("interactor"):
            if (source := asset.find("source")) is None:
                raise Unusable("problem.xml names no source for it")
            return Interactor(self._programs.read(source), CheckerProtocol.TESTLIB)

    @cached_property
    def _testset(self) -> Element:
        testsets = self._xml.findall("judging/testset")
        return min(testsets, key=lambda t: t.get("name") != "tests", default=Element("testset"))

    def _limit(self, name: str) -> float | None:
        text = self._testset.findtext(name, "").strip()
        return float(text) if re.fullmatch(r"[1-9][0-9]{0,15}", text) else None

    def _group_flags(self, tools: Iterable[Program]) -> tuple[tuple[str, ...], ...]:
        """No arguments unless a tool reads its group, since they rule out the fast paths."""
        files = (file for tool in tools for file in (("", tool.code), *tool.files))
        own = (text for name, text in files if Path(name).name != "testlib.h")
        if not any(map(_ASKS_FOR_GROUP.search, own)):
            return ((),)
        testset = ("--testset", self._testset.get("name", "tests"))
        groups = dict.fromkeys(test.get("group") for test in self._testset.iter("test"))
        # Later groups usually allow more.
        flags = [(*testset, "--group", group) if group else testset for group in reversed(groups)]
        return tuple(flags) or (testset,)

    @cached_property
    def _language(self) -> str:
        found = [each.get("language", "") for each in self._xml.iter("statement")]
        found += [each.get("language", "") for each in self._xml.iter("name")]
        return "english" if "english" in found or not found else found[0]

    @cached_property
    def _properties(self) -> Mapping[str, Any]:
        path = self.folder / "statements" / self._language / "problem-properties.json"
        with suppress(Unusable, ValueError, RecursionError):
            if isinstance(found := json.loads(self.tree.text(path)), dict):
                return found
        return {}

    def _section(self, name: str) -> str:
        path = self.folder / "statement-sections" / self._language / f"{name}.tex"
        with suppress(Unusable):
            return self.tree.text(path)
        return _text(self._properties, name)

    def _examples(self) -> tuple[Example, ...]:
        """The tests themselves if the package has their answers, or else the statement's."""
        for examples in (self._sample_tests(), self._shown_examples()):
            if filled := tuple(example for example in examples if example.input.strip()):
                return filled
        return answered(self._hidden_examples())

    def _hidden_examples(self) -> tuple[Example, ...]:
        """Stored tests, answered or not. An interactive statement shows only a dialogue."""
        tests = list(self._test_files())
        samples = [
            smallest(self.tree, {given: answer}) for given, answer, is_one in tests if is_one
        ]
        stored = {given: answer for given, answer, _ in tests}
        return tuple(chain(*samples)) or tuple(smallest(Tree(self.folder), stored))

    def _test_files(self) -> Iterator[tuple[Path, Path, bool]]:
        """Where each test's input and answer belong, and whether it is a sample."""
        forms = [self._testset.findtext(f"{n}-path-pattern") for n in ("input", "answer")]
        for number, test in enumerate(self._testset.iter("test"), 1):
            given, answer = (
                self.folder / _numbered(form or usual, number)
                for form, usual in zip(forms, ("tests/%02d", "tests/%02d.a"), strict=True)
            )
            yield given, answer, test.get("sample") == "true"

    def _sample_tests(self) -> Iterator[Example]:
        for given, answer, sample in self._test_files():
            if sample:
                with suppress(Unusable):
                    yield Example(self.tree.text(given), self.tree.text(answer))

    def _shown_examples(self) -> Iterator[Example]:
        listed = self._properties.get("sampleTests")
        if isinstance(listed, list) and listed:
            yield from (Example(_text(each, "input"), _text(each, "output")) for each in listed)
            return
        for path in self.tree.entries(self.folder / "statement-sections" / self._language):
            if re.fullmatch(r"example\.\d+", path.name) and os.path.exists(f"{path}.a"):
                yield Example(self.tree.text(path), self.tree.text(Path(f"{path}.a")))


def _numbered(form: str, number: int) -> str:
    return _TEST_NUMBER.sub(lambda width: f"{number:{width[1]}d}", form.strip())


def _text(record: object, key: str) -> str:
    value = record.get(key) if isinstance(record, dict) else None
    return encodable(value).replace("\r\n", "\n") if isinstance(value, str) else ""
