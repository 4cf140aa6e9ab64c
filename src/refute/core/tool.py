"""A tool as an agent sees it. workflows/tools/ defines and runs the tools themselves."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class ToolDefinition:
    """`parameters` is the JSON Schema of the arguments."""

    name: str
    description: str
    parameters: Mapping[str, Any]


@dataclass(frozen=True)
class ToolResult:
    """An agent sees only `content`. That of a call which it has to mend is `{"error": WHY}`.

    `attempt` is the JSON form of what `submit` was given, whether or not it is valid.
    """

    content: dict[str, Any]
    attempt: dict[str, Any] | None = None

    @property
    def is_error(self) -> bool:
        return "error" in self.content

    @property
    def is_rejected(self) -> bool:
        return self.content.get("valid") is False

    @property
    def is_accepted(self) -> bool:
        """Of a submission. `valid` is None if the task's validator could not say."""
        return not (self.is_error or self.is_rejected)

    @property
    def text(self) -> str:
        return json.dumps(self.content, ensure_ascii=False)
