"""The prompts: ours from `prompt_files/`, or a folder laid out like the original tool's.

The original sends its files as they are, LaTeX and C++ braces included, and appends the task to
the human one. So do we. A `{{placeholder}}`, of which its files have none, is our addition.
"""

import json
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any, Self

from refute.core.attempt import Method
from refute.core.digest import digest
from refute.core.errors import InputError
from refute.core.task import Task
from refute.models.chat import Message
from refute.models.methods.formatting import show_conversation, show_example, task_parts

_ORIGINAL_METHODS = ("zero_shot", "few_shot", "zero_shot_oracle", "randsearch", "randsearch_oracle")
_METHODS = (*_ORIGINAL_METHODS, "react", "react_demo", "randsearch_repair")
_PLACEHOLDER = r"(\\?)\{\{ ?([A-Za-z_]{3,}) ?\}\}"
_PLACEHOLDERS = (
    "problem",
    "target",
    "target_language",
    "reference",
    "worked_examples",
    "sample_conversation",
)
# No model's context holds more, so a larger file was named by mistake.
_MAX_FILE_BYTES = 8 << 20


@dataclass(frozen=True)
class Prompts:
    """`own` and `given` map file names to texts, for our files and those of `folder`.

    `examples` and `sample` are task rows with the model-written answers beside them. `feedback`
    holds what is said to a model after its first reply.
    """

    own: Mapping[str, str]
    given: Mapping[str, str]
    folder: Path | None
    examples: tuple[Mapping[str, Any], ...]
    sample: Mapping[str, Any]
    feedback: Mapping[str, str]

    @classmethod
    def load(cls, folder: Path | None = None) -> Self:
        """Raises InputError if the folder, or a prompt in it, cannot be used."""
        root = files("refute") / "models" / "methods" / "prompt_files"

        def table(name: str) -> dict[str, Any]:
            return tomllib.loads((root / name).read_text(encoding="utf-8"))

        return cls(
            own=_templates(root),
            given={} if folder is None else _templates(folder),
            folder=folder,
            examples=tuple(table("examples.toml")["examples"]),
            sample=table("conversation.toml"),
            feedback=table("feedback.toml"),
        )

    @property
    def digest(self) -> str:
        """Changes with the wording, but not with the folder's place or the files' encoding."""
        return digest(self.own, self.given, self.examples, self.sample, self.feedback)

    def templates(self, method: str, *, reasoning: bool) -> tuple[str, str]:
        """The system and the human template. Raises InputError if the folder lacks one."""
        system, human, for_reasoning = names = _file_names(method)
        theirs = method in _ORIGINAL_METHODS or any(name in self.given for name in names)
        texts = self.given if self.given and theirs else self.own
        if reasoning and for_reasoning in texts:
            system = for_reasoning
        for name in (system, human):
            if name not in texts:
                path = Path(self.folder or "", name)
                raise InputError(f"{path}: no such file, and the method {method} needs it")
        return texts[system], texts[human]

    def fill(self, method: str, judged_as: Method, task: Task, *, reasoning: bool) -> list[Message]:
        """The first messages. They show the reference exactly if `task` has one."""
        templates = self.templates(method, reasoning=reasoning)
        parts = task_parts(task)

        def value(found: re.Match[str]) -> str:
            if found[1]:
                return found[0][1:]
            match found[2]:
                case "worked_examples":
                    return self._worked_examples(judged_as, oracle=task.reference is not None)
                case "sample_conversation":
                    return show_conversation(self.sample, _task(self.sample, oracle=False))
                case "target_language":
                    return task.target.lang if task.target and task.target.lang else "not given"
            placed.add(found[2])
            return parts.get(found[2], "")

        placed: set[str] = set()
        # One pass, so that what looks like a placeholder in a task stays text.
        system, human = (re.sub(_PLACEHOLDER, value, template) for template in templates)
        rest = (text for name, text in parts.items() if name not in placed)
        return [Message("system", system), Message("user", "\n\n".join((human, *rest)))]

    def _worked_examples(self, method: Method, *, oracle: bool) -> str:
        shown = (show_example(row, _task(row, oracle=oracle), method) for row in self.examples)
        return "\n\n".join(shown)


def _task(row: Mapping[str, Any], *, oracle: bool) -> Task:
    task = Task.from_row(row)
    return task if oracle else task.without_reference()


def _file_names(method: str) -> tuple[str, str, str]:
    return f"{method}_system.txt", f"{method}_human.txt", f"reasoning_{method}_system.txt"


def _templates(folder: Traversable) -> dict[str, str]:
    texts = {}
    try:
        if not folder.is_dir():
            raise InputError(f"{folder}: not a folder; the prompts must be a folder of text files")
        for method in _METHODS:
            for name in _file_names(method):
                if (folder / name).is_file():
                    texts[name] = _read(folder / name)
                    _check(texts[name], folder / name, method)
    except OSError as error:
        raise InputError(f"{error.filename or folder}: {error.strerror}") from None
    if not texts:
        raise InputError(f"{folder}: no prompts here, such as {_file_names('few_shot')[0]}")
    return texts


def _read(file: Traversable) -> str:
    with file.open("rb") as stream:
        data = stream.read(_MAX_FILE_BYTES + 1)
    if len(data) > _MAX_FILE_BYTES:
        raise InputError(f"{file}: too large; the limit is {_MAX_FILE_BYTES >> 20} MiB")
    encoding = json.detect_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(encoding, "replace").count("\n") + 1
        raise InputError(f"{file}, line {line}: not valid text; save the file as UTF-8") from None
    if "\0" in text:
        raise InputError(f"{file}: this is a binary file, not text")
    return re.sub("\r\n?", "\n", text).rstrip("\n")


def _check(text: str, file: Traversable, method: str) -> None:
    if file.name.endswith("_system.txt") and not text.strip():
        raise InputError(f"{file}: the file is empty")
    for number, line in enumerate(text.split("\n"), 1):
        for escape, name in re.findall(_PLACEHOLDER, line):
            where = f"{file}, line {number}: {{{{{name}}}}}"
            if not escape and name not in _PLACEHOLDERS:
                raise InputError(
                    f"{where} is no placeholder; use one of {', '.join(_PLACEHOLDERS)}, "
                    "or put a backslash in front to keep it as text"
                )
            if not escape and name == "reference" and not method.endswith("_oracle"):
                raise InputError(f"{where} would show the reference, which {method} must not see")
