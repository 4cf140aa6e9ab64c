"""Builds the warden, finds out which layers this machine allows, and lends wardens out."""

import contextlib
import io
import os
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from functools import cache, cached_property
from io import FileIO
from pathlib import Path

from refute.core.digest import digest
from refute.core.errors import MachineError
from refute.languages import views
from refute.languages.toolchains import Compiler, Interpreter, Toolchains
from refute.sandbox.cores import on_cores
from refute.sandbox.faults import HarnessFault
from refute.sandbox.warden import FOLDER_PREFIX, Launch, Warden
from refute.storage import memory_files
from refute.storage.cache import Cache, Entry

if sys.platform == "linux":
    import fcntl

NATIVE = Path(__file__).parent / "native"
_GUEST = Path(__file__).parents[1] / "languages" / "python" / "guest"
_WARDEN_SOURCES = ("warden.c", "confine.c", "filter.c", "measure.c")
# An error must end the interpreter. Left to `site`, it would be printed and passed over.
_SITE_HOOK = """
try:
    from _refute_guest.start import main
    main()
except BaseException:
    import os, traceback
    traceback.print_exc()
    os._exit(1)
"""
_PYTHON_ENVIRONMENT = {
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONHASHSEED": "0",
    "PYTHONINTMAXSTRDIGITS": "0",
    "PYTHONNOUSERSITE": "1",
    "PYTHONUTF8": "1",
    "OMP_NUM_THREADS": "1",  # or NumPy starts a thread for each core, past our limit
    "OPENBLAS_NUM_THREADS": "1",
}
# A launcher locks its folder just after it has made it.
_UNLOCKED_SECONDS = 60


def require_linux() -> None:
    if sys.platform != "linux":
        raise MachineError("judging needs Linux, or WSL2 on Windows; on macOS use a Linux machine")


@cache
def native_digest() -> str:
    return digest([path.read_text() for path in sorted(NATIVE.glob("*.[ch]"))])


class Sandbox:
    """Not safe for threads: each thread or process that runs programs has its own."""

    def __init__(self, toolchains: Toolchains, cache: Cache, *, confined: bool) -> None:
        self._toolchains = toolchains
        self._cache = cache
        self._confined = confined
        self._idle: dict[tuple[object, frozenset[int]], list[Warden]] = {}
        self._files = contextlib.ExitStack()

    @cached_property
    def layers(self) -> str:
        """The strongest set that works: `confined namespaces`, `confined`, or none if so asked."""
        problem = None
        for layers in ("confined namespaces", "confined") if self._confined else ("",):
            try:
                warden = Warden(self._launch(None, layers))
            except HarnessFault as fault:
                problem = fault
            else:
                self._idle.setdefault((None, frozenset()), []).append(warden)
                return layers
        advice = (
            " It needs Linux 5.13 or later with Landlock and seccomp. To run programs with all "
            "of your own rights instead, pass --unsafe_no_sandbox."
        )
        lacking = "is not available" in str(problem)
        raise MachineError(f"the sandbox cannot start ({problem}).{advice if lacking else ''}")

    def describe(self) -> list[str]:
        """The layers in use. Raises MachineError if the machine lacks one that is needed."""
        confined = ["Landlock", "seccomp"] if "confined" in self.layers else []
        return ["rlimits", *confined, *(["namespaces"] if "namespaces" in self.layers else [])]

    @contextlib.contextmanager
    def borrow(
        self, tool: Compiler | Interpreter | None, cores: frozenset[int] = frozenset()
    ) -> Iterator[Warden]:
        """A warden for a compiler, for an interpreter, or with None for built programs.

        It runs on `cores`, or with none on ours.
        """
        layers = self.layers
        idle = self._idle.setdefault((tool, cores), [])
        if idle:
            warden = idle.pop()
        else:
            with on_cores(cores):
                warden = Warden(self._launch(tool, layers))
        try:
            yield warden
        except BaseException as error:
            warden.close()
            if isinstance(error, HarnessFault):
                self._close_idle()  # what killed one has probably killed the others
            raise
        idle.append(warden)

    def close(self) -> None:
        self._close_idle()
        self._files.close()

    def _close_idle(self) -> None:
        for wardens in self._idle.values():
            while wardens:
                wardens.pop().close()

    def _launch(self, tool: Compiler | Interpreter | None, layers: str) -> Launch:
        environment = {"PATH": "/usr/bin:/bin", "LC_ALL": "C"}
        if tool is None:
            return Launch(self._launcher, layers, views.program_view(), environment, {})
        if isinstance(tool, Compiler):
            environment["PATH"] = f"{Path(tool.path).parent}:{environment['PATH']}"
            return Launch(self._launcher, layers, views.compiler_view(tool), environment, {})
        # Some builds of Python find their own library only through this variable.
        folders = {str(Path(path).parent) for path in tool.mapped if "libpython" in path}
        environment |= _PYTHON_ENVIRONMENT | {"REFUTE_PATH": "\n".join(tool.import_path)}
        environment |= {"LD_LIBRARY_PATH": ":".join(sorted(folders))} if folders else {}
        inherited = {"REFUTE_LIBRARY": self._library, "PYTHONPATH": self._guest}
        view = views.interpreter_view(tool)
        return Launch(self._launcher, layers, view, environment, inherited, tool.path)

    @cached_property
    def _launcher(self) -> FileIO:
        # A static warden forks faster, having fewer mappings to copy.
        return self._compile(("launcher.c", *_WARDEN_SOURCES), [["-static"], []])

    @cached_property
    def _library(self) -> FileIO:
        return self._compile(_WARDEN_SOURCES, [["-shared", "-fPIC", "-Wl,--as-needed,-z,now"]])

    @cached_property
    def _guest(self) -> FileIO:
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w") as files:
            files.writestr("sitecustomize.py", _SITE_HOOK)
            for path in _GUEST.glob("*.py"):
                files.writestr(f"_refute_guest/{path.name}", path.read_bytes())
        return self._files.enter_context(memory_files.sealed_file(archive.getvalue()))

    def _compile(self, sources: tuple[str, ...], ways: list[list[str]]) -> FileIO:
        """Our own C is the only thing that is compiled outside the sandbox."""
        compiler = self._toolchains.compilers[-1]
        as_c = [argument for name in sources for argument in ("-x", "c", name)]

        def make() -> Entry:
            with memory_files.empty_file() as output:
                for flags in ways:
                    command = [compiler.path, "-O1", "-pipe", *flags, *as_c]
                    done = subprocess.run(
                        [*command, "-o", memory_files.path_of(output.fileno())],
                        cwd=NATIVE,
                        stdin=subprocess.DEVNULL,
                        capture_output=True,
                        pass_fds=[output.fileno()],
                        start_new_session=True,  # if we are killed, it still removes its files
                    )
                    if done.returncode == 0:
                        return Entry(memory_files.read_all(output))
            words = done.stderr.decode(errors="replace").strip()
            raise MachineError(f"{compiler.path} cannot build the sandbox: {words}")

        entry = self._cache.get_or_make(digest("warden", native_digest(), compiler, ways), make)
        return self._files.enter_context(memory_files.sealed_file(entry.content))


def sweep_abandoned_folders() -> None:
    """Remove the folders of wardens that died with their launchers, as in a power cut."""
    for folder in Path(tempfile.gettempdir()).glob(f"{FOLDER_PREFIX}*"):
        with contextlib.suppress(OSError):
            lock = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                old = os.fstat(lock).st_mtime < time.time() - _UNLOCKED_SECONDS
                if os.fstat(lock).st_uid == os.geteuid() and (old or os.listdir(lock)):
                    shutil.rmtree(folder)
            finally:
                os.close(lock)
