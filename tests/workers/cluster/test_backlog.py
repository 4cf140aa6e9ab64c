from hypothesis import given
from hypothesis import strategies as st

from refute.workers.cluster.backlog import Backlog, Call
from tests.support import task

TASKS = {name: task(problem_id=name) for name in "abc"}


def call(name):
    return Call(print, (TASKS[name],) if name else ())


def filled(names):
    backlog = Backlog()
    for name in names:
        backlog.add(call(name))
    return backlog


def taken(backlog, worker, limit=1, threads=1, steal=False):
    return "".join(each.group for each in backlog.take(worker, limit, threads, steal=steal))


def test_a_task_stays_with_its_worker_until_another_steals_or_it_is_lost():
    backlog = filled("abaaaa")
    assert [taken(backlog, worker) for worker in (1, 2, 2)] == ["a", "b", ""]
    backlog.add(call("b"))
    assert [taken(backlog, 3), taken(backlog, 3, steal=True), taken(backlog, 3)] == ["", "a", "a"]
    backlog.forget(2)
    assert taken(backlog, 4) == "b"


def test_a_batch_leaves_a_share_for_the_other_threads():
    assert taken(filled("a" * 8), 1, limit=64, threads=4) == "aa"


WORKERS = st.sampled_from("xyz")
STEPS = st.one_of(
    st.tuples(st.just("add"), st.sampled_from([*TASKS, ""])),
    st.tuples(st.sampled_from(["take", "steal", "take and put back", "forget"]), WORKERS),
)


@given(st.lists(STEPS, max_size=40))
def test_every_call_comes_out_exactly_once(steps):
    backlog, added, out = Backlog(), [], []
    for step, value in steps:
        if step == "add":
            added.append(call(value))
            backlog.add(added[-1])
        elif step == "forget":
            backlog.forget(value)
        else:
            calls = backlog.take(value, 3, 1, steal=step == "steal")
            (backlog.put_back if step == "take and put back" else out.extend)(calls)
    for worker in "xyz":  # with no stealing, so that no call may be left without an owner
        while calls := backlog.take(worker, 3, 1, steal=False):
            out += calls
    assert not backlog and sorted(map(id, out)) == sorted(map(id, added))
