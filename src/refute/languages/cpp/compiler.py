"""Compiles one exact recipe in the sandbox, through the cache and with precompiled headers."""

import contextlib
import re
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from io import FileIO
from pathlib import PurePosixPath

from refute.core.digest import digest
from refute.core.errors import MachineError
from refute.core.settings import MIB, Limits
from refute.languages.labels import CPP
from refute.languages.toolchains import Compiler
from refute.sandbox.faults import HarnessFault, Stalled
from refute.sandbox.sandbox import NATIVE, Sandbox, native_digest
from refute.sandbox.warden import Job, Option, Stop
from refute.storage import memory_files
from refute.storage.cache import Cache, Entry

# Contest code builds in a few seconds. The output limit leaves room for a precompiled header.
BUILD_LIMITS = Limits(seconds=60, output_bytes=512 * MIB)
_FLAGS = ("-O2", "-DONLINE_JUDGE", "-pthread")
_GCC_MESSAGES = ("-fno-diagnostics-show-caret", "-ftrack-macro-expansion=0", "-ftabstop=1")
_MESSAGE_BYTES = 64 << 10
# The fastest first. Static programs start faster, and gold links them in half the time.
_WAYS_TO_LINK = (("-static", "-fuse-ld=gold"), ("-static",), ())
_SEED_SOURCES = (
    "time",
    "clock",
    "clock_gettime",
    "gettimeofday",
    "getpid",
    "getrandom",
    "getentropy",
    "_ZNSt13random_device9_M_getvalEv",
)
# The names that GCC 7 to 10 know, and later ones still take.
_EARLY_NAMES = {"++20": "++2a", "++23": "++2b"}
# Precompiling the header costs what it saves in three builds. Nearly all code is in one of two
# standards, which get it at once. The others get it when they have shown the need.
_COMMON_STANDARDS = ("c++17", "c++20")
_BUILDS_BEFORE_HEADER = 3
# It is used only where nothing above the #include could change its meaning.
_STARTS_WITH_HEADER = re.compile(
    r"(?:\s|//[^\n\\]*\n|/\*(?:[^*]|\*(?!/))*+\*/)*+#\s*include\s*[<\"]bits/stdc\+\+\.h[>\"]"
)
_TESTLIB = re.compile(r'#\s*include\s*["<]testlib\.h[">]')
_MACHINE_TROUBLE = re.compile(
    r"No space left|quota exceeded|(?:Killed|Terminated|Interrupt|Hangup) signal|with signal"
    r"|memory exhausted|out of memory|Cannot allocate|cannot execute|temporarily unavailable"
    r"|Input/output error|Too many open files|PCH file"
)
_NEARLY_FULL_BYTES = 64 * MIB
_SOURCE_SUFFIXES = {".c", ".cc", ".cpp", ".cxx", ".c++", ".C"}


@dataclass(frozen=True)
class Recipe:
    """All that decides a binary. A `seeded` one takes its clocks and entropy from a seed."""

    compiler: Compiler
    standard: str
    code: str
    files: tuple[tuple[str, str], ...] = ()
    flags: tuple[str, ...] = ()
    seeded: bool = False

    @property
    def main(self) -> str:
        return "main.cpp" if "++" in self.standard else "main.c"


@dataclass(frozen=True)
class Compiled:
    """`binary` is empty if the compiler refused."""

    binary: bytes
    messages: str


class _BlamesMachine(HarnessFault):
    """The compiler's messages speak of trouble with the machine."""


class Compilers:
    """Every method raises HarnessFault if the machine gets in the way twice."""

    def __init__(self, sandbox: Sandbox, cache: Cache) -> None:
        self._sandbox = sandbox
        self._cache = cache

    def compile(self, recipe: Recipe) -> Compiled:
        def make() -> Entry:
            try:
                compiled = self._build(recipe, use_header=True)
            except HarnessFault:
                compiled = self._build_again(recipe)
            return Entry(compiled.binary, compiled.messages)

        key = digest("binary", native_digest(), _FLAGS, recipe)
        entry = self._cache.get_or_make(key, make)
        return Compiled(entry.content, entry.notes)

    def _build_again(self, recipe: Recipe) -> Compiled:
        try:
            return self._build(recipe, use_header=False)
        except _BlamesMachine as blame:
            # A source can put any words into the compiler's mouth, as with #error. If the machine
            # builds another program, the trouble is this one's, but it is never cached as such.
            if self._run(recipe.compiler, ["main.cpp"], [("main.cpp", CPP.probe)]).binary:
                raise Stalled(str(blame)) from None
            raise

    def _build(self, recipe: Recipe, *, use_header: bool) -> Compiled:
        compiler = recipe.compiler
        sources = ["rounds.c", "rewind.c", *(["seed.c"] if recipe.seeded else [])]
        objects = [(f".{name}.o", self._support(compiler, name)) for name in sources]
        link = [*self._way_to_link(compiler), "-lm", "-s"]
        if recipe.seeded:
            link.append("-Wl," + ",".join(f"--wrap={name}" for name in _SEED_SOURCES))
        if compiler.name == "g++" and compiler.version >= (14,):
            link.append("-lstdc++exp")  # <print> and <stacktrace>
        others = [f"./{n}" for n, _ in recipe.files if PurePosixPath(n).suffix in _SOURCE_SUFFIXES]
        # testlib.h defines all of its functions. Leaving out the unused ones halves the build.
        prunes = compiler.name == "g++" and not others and _TESTLIB.search(recipe.code)
        language = "c++" if "++" in recipe.standard else "c"
        arguments = [
            *_language_flags(compiler, recipe.standard),
            *recipe.flags,
            *(["-fwhole-program"] if prunes else []),
            *("-I", ".", *(name for name, _ in objects)),
            *(argument for name in (recipe.main, *others) for argument in ("-x", language, name)),
            *link,
        ]
        files: list[tuple[str, str | bytes]] = [*recipe.files, (recipe.main, recipe.code), *objects]
        header = self._header(recipe) if use_header else None
        if header is None:
            return self._run(compiler, arguments, files)
        with header:
            compiled = self._run(compiler, arguments, files, header)
        if not compiled.binary and not self._cache.is_whole(_header_key(recipe)):
            raise HarnessFault("a precompiled header was damaged")
        return compiled

    def _support(self, compiler: Compiler, name: str) -> bytes:
        def make() -> Entry:
            files = [(each, (NATIVE / each).read_text()) for each in (name, "rounds.h")]
            compiled = self._run(compiler, ["-O2", "-c", "-x", "c", name], files)
            if not compiled.binary:
                raise _unusable(compiler, compiled)
            return Entry(compiled.binary)

        key = digest("support", native_digest(), compiler, name)
        return self._cache.get_or_make(key, make).content

    def _way_to_link(self, compiler: Compiler) -> list[str]:
        def make() -> Entry:
            for way in _WAYS_TO_LINK:
                compiled = self._run(compiler, ["main.cpp", *way], [("main.cpp", CPP.probe)])
                if compiled.binary:
                    return Entry(notes=way)
            raise _unusable(compiler, compiled)

        return list(self._cache.get_or_make(digest("link", compiler), make).notes)

    def _header(self, recipe: Recipe) -> FileIO | None:
        compiler = recipe.compiler
        usable = compiler.name == "g++" and "++" in recipe.standard and not recipe.flags
        if not usable or not _STARTS_WITH_HEADER.match(recipe.code):
            return None
        flags = _language_flags(compiler, recipe.standard)
        key, tally = _header_key(recipe), digest("tally", compiler, flags)
        if header := self._cache.open(key):
            return header
        builds = (self._cache.get(tally) or Entry(notes=0)).notes
        self._cache.put(tally, Entry(notes=builds + 1))
        if builds < _BUILDS_BEFORE_HEADER and recipe.standard not in _COMMON_STANDARDS:
            return None
        with self._cache.lock(key, wait=False) as ours:
            if ours:
                self._cache.put(tally, Entry(notes=0))
                files = [("all.h", "#include <bits/stdc++.h>\n")]
                if made := self._run(compiler, [*flags, "-x", "c++-header", "all.h"], files).binary:
                    self._cache.put(key, Entry(made))
        return self._cache.open(key)

    def _run(
        self,
        compiler: Compiler,
        arguments: Sequence[str],
        files: Sequence[tuple[str, str | bytes]],
        header: FileIO | None = None,
    ) -> Compiled:
        with (
            self._sandbox.borrow(compiler) as warden,
            memory_files.sealed_file(b"") as nothing,
            memory_files.empty_file() as log,
        ):
            descriptors = [nothing.fileno(), log.fileno()]
            if header:
                # A second #include of the header looks for it beside the precompiled one.
                files = [*files, (".header/bits/stdc++.h", "#include_next <bits/stdc++.h>\n")]
                arguments = ["-I", ".header", *arguments]
                descriptors.append(header.fileno())
            warden.place(files, reuse=False)
            if header:
                with contextlib.suppress(OSError):
                    (warden.files / ".header/bits/stdc++.h.gch").symlink_to(memory_files.path_of(3))
            command = [compiler.path, "-pipe", *arguments, "-o", ".output"]
            ending = warden.run(Job(command, descriptors, BUILD_LIMITS, Option.BUILDS))
            log.seek(0)
            messages = warden.anonymise(log.read(_MESSAGE_BYTES).decode(errors="replace"))
            built = not ending.stop and ending.exit_code == 0
            try:
                binary = (warden.files / ".output").read_bytes() if built else b""
                full = shutil.disk_usage(tempfile.gettempdir()).free < _NEARLY_FULL_BYTES
            except OSError as error:
                raise HarnessFault(f"the build's files are gone: {error.strerror}") from None
            warden.place((), reuse=False)
        if ending.stop in (Stop.TIME, Stop.STALLED):
            raise Stalled(f"the build did not end in {BUILD_LIMITS.seconds:g} s")
        if ending.stop:
            return Compiled(b"", f"error: the compiler passed its {ending.stop.name.lower()} limit")
        if not built and (full or ending.exit_code < 0):
            raise HarnessFault(f"the machine stopped a build: {messages.strip()[-300:]}")
        if not built and _MACHINE_TROUBLE.search(messages):
            raise _BlamesMachine(f"the build was stopped: {messages.strip()[-300:]}")
        return Compiled(binary, messages)


def _header_key(recipe: Recipe) -> str:
    return digest("header", recipe.compiler, _language_flags(recipe.compiler, recipe.standard))


def _language_flags(compiler: Compiler, standard: str) -> list[str]:
    if compiler.name == "g++" and compiler.version < (11,):
        standard = standard.replace("++23", "++20")
    standard = standard[:-4] + _EARLY_NAMES.get(standard[-4:], standard[-4:])
    return [f"-std={standard}", *_FLAGS, *(_GCC_MESSAGES if compiler.name == "g++" else ())]


def _unusable(compiler: Compiler, compiled: Compiled) -> MachineError:
    return MachineError(
        f"{compiler.path} cannot build a trivial program in the sandbox: "
        f"{compiled.messages.strip()[:500]}\nIf it keeps files in unusual places, list those "
        "folders in REFUTE_SANDBOX_READ."
    )
