"""The prompts: ours from `prompt_files/`, or a folder laid out like the original tool's.

As in the original tool, a file is sent as it is, braces included, and the task is appended to the
human message. `{{placeholder}}` is our addition; the original's files have none.
"""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from refute.core.digest import digest
from refute.core.errors import InputError
from refute.core.task import Task
from refute.models.chat import Message
from refute.models.methods.formatting import show_conversation, show_example, task_parts
from refute.models.methods.registry import METHODS, AskingMethod
from refute.storage.text import SURROGATE, open_text

_OWN_FOLDER = Path(__file__).parent / "prompt_files"
# A folder of the user's must hold the prompts of these, as the original tool's does.
_ORIGINAL_METHODS = ("zero_shot", "few_shot", "zero_shot_oracle", "randsearch", "randsearch_oracle")
# Stored runs are keyed by a digest of all of these methods' prompts. Never add to this list.
_DIGESTED_METHODS = (*_ORIGINAL_METHODS, "react", "react_demo", "randsearch_repair")
_PLACEHOLDER = r"(\\?)\{\{ ?([A-Za-z_]{3,}) ?\}\}"
_TASK_PLACEHOLDERS = ("problem", "target", "target_language", "reference")
_PLACEHOLDERS = (*_TASK_PLACEHOLDERS, "worked_examples", "sample_conversation", "max_steps")
# No model's context holds more, so a larger file was named by mistake.
_MAX_FILE_BYTES = 8 << 20


@dataclass(frozen=True)
class Prompts:
    """`own` and `given` map file names to texts, for our files and those of `folder`.

    `examples` and `sample` are task rows with model-written answers. `feedback` holds the
    messages that a model gets after its first reply.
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
        return cls(
            own=_templates(_OWN_FOLDER),
            given={} if folder is None else _templates(folder),
            folder=folder,
            examples=tuple(prompt_table("examples.toml")["examples"]),
            sample=prompt_table("conversation.toml"),
            feedback=prompt_table("feedback.toml"),
        )

    def digest_for(self, method: AskingMethod) -> str:
        """Changes with the wording, but not with the files' place or encoding, or a new method."""
        names = {name for each in (*_DIGESTED_METHODS, method.name) for name in _file_names(each)}
        own, given = ({n: t[n] for n in names & t.keys()} for t in (self.own, self.given))
        return digest(own, given, self.examples, self.sample, self.feedback_for(method))

    def feedback_for(self, method: AskingMethod) -> Mapping[str, str]:
        """`feedback` is in every released method's digest, so a later method has its own table."""
        own = f"{method.name}.toml"
        return prompt_table(own) if (_OWN_FOLDER / own).is_file() else self.feedback

    def _templates_of(self, method: str, *, reasoning: bool) -> tuple[str, str]:
        """The system and the human template. Raises InputError if the folder lacks one."""
        system, human, for_reasoning = names = _file_names(method)
        from_folder = method in _ORIGINAL_METHODS or any(name in self.given for name in names)
        texts = self.given if self.given and from_folder else self.own
        if reasoning and for_reasoning in texts:
            system = for_reasoning
        for name in (system, human):
            if name not in texts:
                path = Path(self.folder or "", name)
                raise InputError(f"{path}: no such file, and the method {method} needs it")
        return texts[system], texts[human]

    def opening(self, method: AskingMethod, task: Task, *, reasoning: bool) -> list[Message]:
        """The first request. Raises InputError if a file that the method needs is missing."""
        templates = self._templates_of(method.name, reasoning=reasoning)
        reference = task.reference if method.sees_reference else None
        task = replace(task.without_reference(), reference=reference)
        parts = task_parts(task)

        def worked_example(row: Mapping[str, Any]) -> str:
            example = Task.from_row(row)
            shown = example if reference else example.without_reference()
            return show_example(row, shown, method.judged_as)

        def value(found: re.Match[str]) -> str:
            if found[1]:
                return found[0][1:]
            match found[2]:
                case "worked_examples":
                    return "\n\n".join(map(worked_example, self.examples))
                case "sample_conversation":
                    shown = Task.from_row(self.sample).without_reference()
                    return show_conversation(self.sample, shown)
                case "max_steps":
                    return str(method.options["max_steps"])
                case "target_language":
                    return task.target.lang if task.target and task.target.lang else "not given"
            placed.add(found[2])
            return parts.get(found[2], "")

        placed: set[str] = set()
        # One pass, so that what looks like a placeholder in a task stays text.
        system, human = (re.sub(_PLACEHOLDER, value, template) for template in templates)
        rest = (text for name, text in parts.items() if name not in placed)
        return [Message("system", system), Message("user", "\n\n".join((human, *rest)))]


def prompt_table(name: str) -> dict[str, Any]:
    """One of the TOML files in `prompt_files/`."""
    return tomllib.loads((_OWN_FOLDER / name).read_text(encoding="utf-8"))


def _file_names(method: str) -> tuple[str, str, str]:
    return f"{method}_system.txt", f"{method}_human.txt", f"reasoning_{method}_system.txt"


def _templates(folder: Path) -> dict[str, str]:
    texts = {}
    try:
        if not folder.is_dir():
            raise InputError(f"{folder}: not a folder; the prompts must be a folder of text files")
        for method in METHODS.values():
            for name in _file_names(method.name):
                if (folder / name).is_file():
                    texts[name] = _read(folder / name, method)
    except OSError as error:
        raise InputError(f"{error.filename or folder}: {error.strerror}") from None
    if not texts:
        raise InputError(f"{folder}: no prompts here, such as {_file_names('few_shot')[0]}")
    return texts


def _read(file: Path, method: AskingMethod) -> str:
    if file.stat().st_size > _MAX_FILE_BYTES:
        raise InputError(f"{file}: too large; the limit is {_MAX_FILE_BYTES >> 20} MiB")
    with open_text(file.open("rb")) as stream:
        text = stream.read()
    if invalid := SURROGATE.search(text):
        number = text.count("\n", 0, invalid.start()) + 1
        raise InputError(f"{file}, line {number}: not valid text; save the file as UTF-8")
    if "\0" in text:
        raise InputError(f"{file}: this is a binary file, not text")
    text = re.sub("\r\n?", "\n", text).rstrip("\n")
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
            if not escape and name == "reference" and not method.sees_reference:
                raise InputError(f"{where} would show the reference, which this method never sees")
            if not escape and name == "max_steps" and name not in method.options:
                raise InputError(f"{where} has no value, since this method counts no steps")
    return text
