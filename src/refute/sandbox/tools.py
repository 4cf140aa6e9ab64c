"""An installed compiler or interpreter, and what it needs inside the sandbox."""

import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from refute.core.errors import MachineError

_ANSWER_SECONDS = 120  # only an overloaded machine takes more than a moment
_TOOL_FOLDERS = ("bin", "include", "lib", "lib64", "libexec")


@dataclass(frozen=True)
class Tool:
    """`path` has its links resolved. `reads` are the paths that it needs outside its prefix."""

    path: str
    name: str
    version: tuple[int, ...]
    reads: tuple[str, ...] = ()

    # The heading under which a results file lists it.
    kind: ClassVar[str] = "tools"
    # For an interpreter that loads the warden as a library: the script that each fork runs.
    hosted_script: ClassVar[str] = ""

    def __str__(self) -> str:
        return f"{self.name} {'.'.join(map(str, self.version))}"

    def readable(self) -> list[Path]:
        prefixes = {Path("/usr"), Path(self.path).parent.parent}
        folders = [prefix / name for prefix in prefixes for name in _TOOL_FOLDERS]
        sysroots = [path for prefix in prefixes for path in prefix.glob("*-linux-gnu")]
        return [*folders, *sysroots, *map(Path, ("/bin", "/etc/alternatives", *self.reads))]

    def environment(self) -> dict[str, str | bytes]:
        """Its variables. Bytes are put in a file, and the variable holds that file's path."""
        return {"PATH": f"{Path(self.path).parent}:/usr/bin:/bin"}


def ask(*command: str) -> str | None:
    """The command's output, or None if it fails. A killed tool may be fine, so that raises."""
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_ANSWER_SECONDS,
            start_new_session=True,
        )
    except subprocess.TimeoutExpired:
        raise MachineError(f"{command[0]} gave no answer in {_ANSWER_SECONDS} s") from None
    except (FileNotFoundError, PermissionError):
        return None
    except OSError as error:
        raise MachineError(f"cannot start {command[0]}: {error.strerror}") from None
    if done.returncode < 0:
        raise MachineError(f"{command[0]} was killed by signal {-done.returncode}")
    return done.stdout.decode(errors="replace") if done.returncode == 0 else None
