"""Opens one package or a contest's, and audits each in turn."""

import contextlib
import os
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from refute.core.errors import InputError, MachineError
from refute.core.settings import Machine, Settings
from refute.tasks import Skipped
from refute.tasks.sources.packages.archive import unpacked
from refute.tasks.sources.packages.discovery import Found, discover
from refute.tasks.sources.packages.opening import holds_packages
from refute.tasks.sources.packages.problem import Reader
from refute.tasks.sources.packages.tree import MAX_TEST_BYTES, Unusable, as_input_error
from refute.workers.session import Session
from refute.workflows.audit.auditing import AuditOptions, audit
from refute.workflows.audit.hunts import OnProgress
from refute.workflows.audit.package import read_package
from refute.workflows.audit.results import AuditReport, ContestAudit, PackageAudit
from refute.workflows.audit.saving import check_folder, check_outside

_STOPPED = "the audit was stopped before it"

# Takes a package's name, and gives what shows the progress of its audit.
Watching = Callable[[str], contextlib.AbstractContextManager[OnProgress]]


@dataclass(frozen=True)
class ContestOptions:
    """As the flags of `refute audit`. New tests are saved in `output_dir`, if there is one."""

    output_dir: Path | None
    timeout: float
    skip: Collection[str]
    time_limit: float | None
    max_rounds: int | None
    seed: int
    jobs: int | None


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


def audit_contest(
    contest: Contest,
    machine: Machine,
    options: ContestOptions,
    watching: Watching = lambda _: contextlib.nullcontext(lambda *_: None),
) -> tuple[ContestAudit, BaseException | None]:
    """The audits, and what stopped them, which is to be raised once they are reported."""
    folders = _output_folders(contest, options.output_dir) if options.output_dir else {}
    parts = {part: part not in options.skip for part in ("hunts", "probes")}

    def audit_one(name: str, reader: Reader) -> tuple[AuditReport, BaseException | None]:
        with watching(name) as show:
            package = read_package(name, reader, options.time_limit)
            own = AuditOptions(options.timeout, folders.get(name), **parts)
            return audit(session, package, own, show)

    # As in a contest, a solution gets one run on each test. The judge then confirms a failure.
    settings = Settings(runs_per_eval=1, max_rounds=options.max_rounds, seed=options.seed)
    with Session(machine, settings, options.jobs) as session:
        return audit_each(contest, audit_one)


def _output_folders(contest: Contest, top: Path) -> dict[str, Path]:
    """Where each package's new tests go. Those of a contest go in a folder for each."""
    folders = {name: top / name if len(contest.packages) > 1 else top for name in contest.packages}
    for folder in folders.values():
        check_outside(folder, "--output_dir", contest.folders)
    check_folder(top, contest.folders)
    return folders


def audit_each(
    contest: Contest, audit_one: Callable[[str, Reader], tuple[AuditReport, BaseException | None]]
) -> tuple[ContestAudit, BaseException | None]:
    audits: list[PackageAudit] = []
    stop: BaseException | None = None
    for name, reader in contest.packages.items():
        result = PackageAudit(name, cause=reader if isinstance(reader, str) else _STOPPED)
        try:
            if not (stop or isinstance(reader, str)):
                report, stop = audit_one(name, reader)
                result = PackageAudit(name, report)
        except (Unusable, InputError) as error:
            result = PackageAudit(name, cause=str(error))
        except (KeyboardInterrupt, MachineError) as error:
            stop = error
        audits.append(result)
    return ContestAudit(contest.name, tuple(audits), is_whole=stop is None), stop
