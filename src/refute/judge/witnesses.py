"""Asks a task's other accepted solutions, since the reference too was only ever tested."""

from refute.core.program import Program
from refute.judge.prepared import PreparedTask
from refute.languages.builds import Role
from refute.sandbox.faults import BuildFailed, Stalled


def outvote_reference(task: PreparedTask, given: bytes, expected: bytes, actual: bytes) -> bool:
    """Whether more of them give the target's answer than the reference's."""
    lead, other_correct = 0, task.task.other_correct
    for left, witness in zip(range(len(other_correct), 0, -1), other_correct, strict=True):
        if not -left < lead <= left:  # decided, and each further one may cost a build
            break
        if (output := _output(task, witness, given)) is None:
            continue
        if not task.difference(given, expected, output):
            lead -= 1
        elif not task.checker.difference(actual, output):
            lead += 1
    return lead > 0


def _output(task: PreparedTask, witness: Program, given: bytes) -> bytes | None:
    try:
        build = task.runtime.build(witness, Role.SOLUTION)
        run = task.runtime.run(build, given, task.settings.solution_limits)
    except (BuildFailed, Stalled):
        return None
    return run.output if run.ok else None
