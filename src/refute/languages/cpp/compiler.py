"""Compiles one exact recipe in the sandbox, through the cache and with precompiled headers."""

import re
from collections import OrderedDict
from dataclasses import dataclass
from io import FileIO
from pathlib import Path, PurePosixPath

from refute.core.digest import digest
from refute.core.errors import MachineError
from refute.languages.compiling import BlamesMachine, Compiled, run_compiler
from refute.languages.toolchains import Toolchains
from refute.sandbox.faults import HarnessFault, Stalled
from refute.sandbox.sandbox import sources_digest
from refute.sandbox.tools import Compiler
from refute.sandbox.warden import Files
from refute.storage import memory_files
from refute.storage.cache import Entry

NATIVE = Path(__file__).parent / "native"
CPP_SUFFIXES = (".cpp", ".cc", ".cxx", ".c++", ".C")
CPP_PROBE = '#include <cstdio>\nint main() { std::puts("ok"); }'
# Each is about 2 MB. A worker mostly goes through the attempts of one task after another.
_MAX_OPEN_BINARIES = 32
_OUTPUT = ".output"
_FLAGS = ("-O2", "-DONLINE_JUDGE", "-pthread")
_GCC_MESSAGES = ("-fno-diagnostics-show-caret", "-ftrack-macro-expansion=0", "-ftabstop=1")
# The fastest first. Static programs start faster, and gold links them in half the time.
_WAYS_TO_LINK = (("-static", "-fuse-ld=gold"), ("-static",), ())
# native/seed.c replaces these in a generator.
_CLOCKS = ("time", "clock", "clock_gettime", "gettimeofday")
_ENTROPY = ("getpid", "getrandom", "getentropy", "_ZNSt13random_device9_M_getvalEv")
# The names that GCC 7 to 10 know, and later ones still take.
_EARLY_NAMES = {"++20": "++2a", "++23": "++2b"}
# Precompiling the header costs what it saves in three builds. Nearly all code is in one of two
# standards, which get it at once. The others get it when they have been used that often.
_COMMON_STANDARDS = ("c++17", "c++20")
_BUILDS_BEFORE_HEADER = 3
# It is used only where nothing above the #include could change its meaning.
_STARTS_WITH_HEADER = re.compile(
    r"(?:\s|//[^\n\\]*\n|/\*(?:[^*]|\*(?!/))*+\*/)*+#\s*include\s*[<\"]bits/stdc\+\+\.h[>\"]"
)
_TESTLIB = re.compile(r'#\s*include\s*["<]testlib\.h[">]')
_SOURCE_SUFFIXES = {".c", *CPP_SUFFIXES}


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

    @property
    def other_sources(self) -> list[str]:
        return [name for name, _ in self.files if PurePosixPath(name).suffix in _SOURCE_SUFFIXES]


class Compilers:
    """Every method raises HarnessFault if the machine gets in the way twice."""

    def __init__(self, toolchains: Toolchains) -> None:
        self._sandbox = toolchains.sandbox
        self._cache = toolchains.cache
        self._open: OrderedDict[Recipe, FileIO] = OrderedDict()
        toolchains.resources.callback(self._close_all_but, 0)

    def executable(self, recipe: Recipe) -> FileIO:
        """A sealed copy, so that nothing done to the cache can reach a program that runs."""
        if recipe in self._open:
            self._open.move_to_end(recipe)
        elif binary := self.compile(recipe).binary:
            self._open[recipe] = memory_files.sealed_file(binary)
            self._close_all_but(_MAX_OPEN_BINARIES)
        else:
            raise HarnessFault("a program that was built before no longer builds")
        return self._open[recipe]

    def _close_all_but(self, count: int) -> None:
        while len(self._open) > count:
            self._open.popitem(last=False)[1].close()

    def compile(self, recipe: Recipe) -> Compiled:
        def make() -> Entry:
            try:
                compiled = self._build(recipe, use_header=True)
            except HarnessFault:
                compiled = self._build_again(recipe)
            return Entry(compiled.binary, compiled.messages)

        key = digest("binary", sources_digest(NATIVE), _FLAGS, recipe)
        entry = self._cache.get_or_make(key, make)
        return Compiled(((_OUTPUT, entry.content),) if entry.content else (), entry.notes)

    def _build_again(self, recipe: Recipe) -> Compiled:
        try:
            return self._build(recipe, use_header=False)
        except BlamesMachine as blame:
            # A source can make the compiler print anything, as with #error. If another program
            # builds, the fault is this source's, but that is never cached.
            if self._run(recipe.compiler, ["main.cpp"], [("main.cpp", CPP_PROBE)]).binary:
                raise Stalled(str(blame)) from None
            raise

    def _build(self, recipe: Recipe, *, use_header: bool) -> Compiled:
        compiler = recipe.compiler
        sources = ["server.c", "persistent.c", *(["seed.c"] if recipe.seeded else [])]
        objects = [(f".{name}.o", self._support(compiler, name)) for name in sources]
        link = [*self._way_to_link(compiler), "-lm", "-s"]
        if recipe.seeded:
            link.append("-Wl," + ",".join(f"--wrap={name}" for name in _CLOCKS + _ENTROPY))
        if compiler.name == "g++" and compiler.version >= (14,):
            link.append("-lstdc++exp")  # <print> and <stacktrace>
        others = [f"./{name}" for name in recipe.other_sources]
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
            files = [(each, (NATIVE / each).read_text()) for each in (name, "server.h")]
            compiled = self._run(compiler, ["-O2", "-c", "-x", "c", name], files)
            if not compiled.binary:
                raise _unusable(compiler, compiled)
            return Entry(compiled.binary)

        key = digest("support", sources_digest(NATIVE), compiler, name)
        return self._cache.get_or_make(key, make).content

    def _way_to_link(self, compiler: Compiler) -> list[str]:
        def make() -> Entry:
            for way in _WAYS_TO_LINK:
                compiled = self._run(compiler, ["main.cpp", *way], [("main.cpp", CPP_PROBE)])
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
        self, compiler: Compiler, arguments: list[str], files: Files, header: FileIO | None = None
    ) -> Compiled:
        link = (".header/bits/stdc++.h.gch", header) if header else None
        if header:
            # A second #include of the header looks for it beside the precompiled one.
            files = [*files, (".header/bits/stdc++.h", "#include_next <bits/stdc++.h>\n")]
            arguments = ["-I", ".header", *arguments]
        arguments = ["-pipe", *arguments, "-o", _OUTPUT]
        return run_compiler(self._sandbox, compiler, arguments, files, _OUTPUT, link)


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
