from refute import Program
from refute.search.task_runner import TaskRunner
from refute.workflows.tools.with_brute import with_brute
from tests.support import HARMLESS, task

ENDLESS = b"1\n0\n"
BRUTE = Program(
    "n, *a = map(int, open(0).read().split())\nwhile a == [0]: pass\nprint(sum(a))", "python"
)


def test_only_a_brute_force_gets_a_shorter_wait_once_it_has_mostly_hung(evaluator):
    def waits(prepared):
        with TaskRunner(prepared) as runner:
            program = runner.reference
            program.usual_seconds = 1e-6
            before = program.timeout(0)
            assert program.run_all([ENDLESS, HARMLESS.encode()])[0] is None
            return before, program.timeout(0)

    assert waits(with_brute(evaluator, task(), BRUTE)) == (0.5, 0.03)
    assert waits(evaluator.prepared(task(correct_python=BRUTE.code))) == (0.5, 0.5)
