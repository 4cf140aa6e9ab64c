"""Opens one package or a contest's, and audits each in turn."""

import contextlib
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from refute.core.errors import InputError, MachineError
from refute.tasks import Skipped
from refute.tasks.sources.packages.archive import unpacked
from refute.tasks.sources.packages.discovery import Found, discover
from refute.tasks.sources.packages.opening import holds_packages
from refute.tasks.sources.packages.problem import Reader
from refute.tasks.sources.packages.tree import MAX_TEST_BYTES, Unusable, as_input_error
from refute.workflows.audit.results import AuditReport, ContestAudit, PackageAudit

_STOPPED = "the audit was stopped before it"

# Takes a package's name and reader. Gives its report, and what cut its hunts short, if anything.
AuditOne = Callable[[str, Reader], tuple[AuditReport, BaseException | None]]


@dataclass(frozen=True)
class Contest:
    """Each package's reader, or why it has none. `left_out` is what was not taken for a package."""

    name: str
    packages: Mapping[str, Reader | str]
    left_out: tuple[Skipped, ...]

    @property
    def folders(self) -> list[Path]:
        return [each.folder for each in self.packages.values() if isinstance(each, Reader)]


@contextlib.contextmanager
def open_contest(source: Path, *, shared_files: bool = False) -> Iterator[Contest]:
    """With `shared_files`, links among a lone package's programs may lead to the contest around it.

    Archives beside packages are usually built from them, so they count only where they are alone.
    """
    if not holds_packages(source):
        what = "not a package" if source.exists() else "no such folder or file"
        raise InputError(f"{source}: {what}; give the folder or the .zip of a problem or a contest")
    with contextlib.ExitStack() as opened:

        def unpack(path: Path) -> Found:
            return opened.enter_context(unpacked(path, MAX_TEST_BYTES))

        with as_input_error(source):
            is_folder = os.path.isdir(source)
            found = discover(source, own_checkout=shared_files) if is_folder else unpack(source)
        packages: dict[str, Reader | str] = dict(found.readers())
        left_out = list(found.skipped)
        for name, path in found.archives.items():
            if found.packages or not is_folder:
                left_out.append(Skipped(name, "it is an archive; give it to audit it"))
                continue
            try:
                for own, reader in unpack(path).readers().items():
                    packages[f"{name}/{own}" if own in packages else own] = reader
            except (Unusable, InputError) as error:
                packages[name] = str(error)
        if not packages:
            raise InputError(f"{source}: it holds only archives; unpack it first")
        yield Contest(Path(os.path.abspath(source)).name, packages, tuple(left_out))


def audit_contest(contest: Contest, audit: AuditOne) -> tuple[ContestAudit, BaseException | None]:
    """The audits, and what stopped them, which is to be raised once they are reported."""
    audits: list[PackageAudit] = []
    stop: BaseException | None = None
    for name, reader in contest.packages.items():
        result = PackageAudit(name, cause=reader if isinstance(reader, str) else _STOPPED)
        try:
            if not (stop or isinstance(reader, str)):
                report, stop = audit(name, reader)
                result = PackageAudit(name, report)
        except (Unusable, InputError) as error:
            result = PackageAudit(name, cause=str(error))
        except (KeyboardInterrupt, MachineError) as error:
            stop = error
        audits.append(result)
    return ContestAudit(contest.name, tuple(audits), is_whole=stop is None), stop
