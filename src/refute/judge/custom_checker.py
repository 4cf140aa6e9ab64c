"""Runs a task's own checker in the sandbox, as testlib or as Kattis would call it."""

import contextlib
from dataclasses import dataclass, replace
from functools import cached_property

from refute.core.program import Program
from refute.core.settings import Limits
from refute.core.task import CheckerProtocol, CustomChecker
from refute.core.verdict import Reason, cut
from refute.execution.runtime import Runtime
from refute.judge.unjudged import Unjudged
from refute.languages.builds import Build, Role
from refute.languages.labels import PYTHON, parse_label
from refute.sandbox.faults import BuildFailed, HarnessFault, Stalled
from refute.sandbox.run import Run, Status, disown_outside_kill
from refute.sandbox.warden import Job, Stop
from refute.storage import memory_files

# The files are in memory, and the checker finds them among its descriptors.
_INPUT, _ANSWER, _OUTPUT = (memory_files.path_of(descriptor) for descriptor in (4, 5, 6))
_MESSAGE_CHARACTERS = 300


@dataclass(frozen=True)
class _Convention:
    arguments: tuple[str, ...]
    accepts: int
    rejects: tuple[int, ...]


_CONVENTIONS = {
    # A wrong answer, a wrong format, extra output and an early end. The others are 3, for a fault
    # of the jury, and those for partial points, which do not say whether the output is wrong.
    CheckerProtocol.TESTLIB: _Convention((_INPUT, _OUTPUT, _ANSWER), 0, (1, 2, 4, 8)),
    CheckerProtocol.KATTIS: _Convention((_INPUT, _ANSWER, "./"), 42, (43,)),
}

# A Kattis checker explains itself in a file, which is gone once the run ends. So both of these copy
# it to standard error. Python's status for an exception is testlib's for a wrong answer, so the
# first also changes that.
_PYTHON_MAIN = """
import os, runpy, sys, traceback
try:
    runpy.run_path(os.path.join(os.path.dirname(__file__), "_checker.py"), run_name="__main__")
except Exception:
    traceback.print_exc()
    sys.exit(70)
finally:
    if os.path.exists("judgemessage.txt"):
        print(open("judgemessage.txt", errors="replace").read(2000), file=sys.stderr)
"""
_C_EPILOGUE = """
#include <stdio.h>
__attribute__((destructor)) static void show_message(void) {
    char text[2000];
    FILE *file;
    fflush(NULL);
    if ((file = fopen("judgemessage.txt", "r")))
        fwrite(text, 1, fread(text, 1, sizeof text, file), stderr);
}
"""


@dataclass(frozen=True)
class CheckerProgram:
    """It is built when it is first needed. Every fault of its own raises Unjudged."""

    runtime: Runtime
    checker: CustomChecker
    limits: Limits

    def build(self) -> Build:
        return self._build

    @cached_property
    def _build(self) -> Build:
        try:
            return self.runtime.build(_with_messages(self.checker), Role.VALIDATOR)
        except BuildFailed as error:
            raise Unjudged(Reason.CHECKER_FAILED, f"The checker does not build: {error}") from None

    def objection(self, given: bytes, answer: bytes, output: bytes) -> str | None:
        """Why it rejects `output` under the arguments of every test group, or None."""
        convention = _CONVENTIONS[self.checker.protocol]
        runs = []
        for flags in self.checker.flags:
            run = self._run((*convention.arguments, *flags), given, answer, output)
            if _status(run) == convention.accepts:
                return None
            runs.append(run)
        for run in runs:
            if _status(run) not in convention.rejects:
                how = "exited with status 0, not 42 or 43" if run.ok else run.describe()
                raise Unjudged(Reason.CHECKER_FAILED, f"The checker {how}")
        words = runs[0].errors.strip() or cut(runs[0].output).strip() or "no reason given"
        return cut(" ".join(words.split()), _MESSAGE_CHARACTERS)

    def _run(self, arguments: tuple[str, ...], *texts: bytes) -> Run:
        try:
            return self._run_once(arguments, *texts)
        except HarnessFault:
            try:
                return self._run_once(arguments, *texts)
            except Stalled as stall:
                raise Unjudged(Reason.CHECKER_FAILED, f"The checker stalled: {stall}") from None

    def _run_once(self, arguments: tuple[str, ...], *texts: bytes) -> Run:
        build = self.build()
        with contextlib.ExitStack() as stack:
            files = [stack.enter_context(memory_files.sealed_file(text)) for text in texts]
            stdout = stack.enter_context(memory_files.empty_file())
            descriptors = [file.fileno() for file in (files[-1], stdout, *files)]
            job = Job(arguments, descriptors, self.limits)
            with self.runtime.start(build, job, "quick", None) as warden:
                ending = warden.wait()
            output = b"" if ending.stop else memory_files.read_all(stdout)
        self.runtime.seconds_used += ending.cpu_seconds + ending.asleep_seconds
        if ending.stop is Stop.STALLED:
            raise Stalled(f"it made no headway for {self.limits.seconds:g} s")
        if not ending.stop:
            disown_outside_kill(ending.exit_code)
        return Run.of(ending, output)


def _status(run: Run) -> int | None:
    return run.exit_code if run.status in (Status.OK, Status.CRASH) else None


def _with_messages(checker: CustomChecker) -> Program:
    program = checker.program
    label = parse_label(program.lang)
    if label and label.language is PYTHON:
        own = ("_checker.py", program.code)
        return Program(_PYTHON_MAIN, program.lang, (*program.files, own))
    if checker.protocol is CheckerProtocol.KATTIS:
        return replace(program, files=(*program.files, ("_message.c", _C_EPILOGUE)))
    return program
