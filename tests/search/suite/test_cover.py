from hypothesis import given
from hypothesis import strategies as st

from refute.search.suite.cover import cover
from refute.search.suite.goals import Goal, Kind, reason
from refute.search.suite.pool import Candidate, Pool

LONGEST = Goal(Kind.RECORD, "the longest")


def pool_of(goal_sets, kind=Kind.KNOWN):
    pool = Pool()
    for number, goals in enumerate(goal_sets):
        numbers = pool.numbers(Goal(kind, str(each)) for each in sorted(goals))
        pool.offer(Candidate(b"%d" % number, numbers), {})
    return pool


@given(st.lists(st.sets(st.integers(0, 9)), max_size=12), st.sets(st.integers(0, 11)))
def test_every_goal_of_a_usable_input_is_reached_and_each_test_adds_one(goal_sets, unusable):
    pool = pool_of(goal_sets)
    usable = [int(each.given) for each in pool.candidates if int(each.given) not in unusable]
    chosen = list(cover(pool, lambda each: int(each.given) in usable))
    added = [int(goal.text) for _, goals in chosen for goal in goals]
    assert sorted(added) == sorted({goal for number in usable for goal in goal_sets[number]})
    assert all(goals and int(given) in usable for given, goals in chosen)


def test_one_input_that_does_the_work_of_several_takes_their_place():
    pool = pool_of([{1}, {2}, {1, 2, 3}, {4}])
    assert [given for given, _ in cover(pool, lambda _: True)] == [b"2", b"3"]


def test_only_the_input_with_the_greatest_amount_has_a_record():
    pool = Pool()
    for length in (1, 5, 3):
        pool.offer(Candidate(b"1" * length, pool.numbers([])), {LONGEST: length})
    assert list(cover(pool, lambda _: True)) == [(b"11111", [LONGEST])]


def test_inputs_that_are_kept_for_no_goal_stay_within_their_room(monkeypatch):
    monkeypatch.setattr("refute.search.suite.pool._ROOM_BYTES", 10)
    pool = Pool()
    kept = [pool.offer(Candidate(b"123456", pool.numbers([])), {}, keep=True) for _ in range(3)]
    assert kept == [True, True, False]
    assert pool.offer(Candidate(b"1234567", pool.numbers([])), {LONGEST: 7})


def test_a_reason_names_the_first_goals_of_each_kind_and_counts_the_rest():
    goals = [*(Goal(Kind.BOUND, text) for text in ("n = 1", "k = n", "a = 0")), LONGEST]
    assert reason(goals) == "It is the longest. It has n = 1, and k = n, and 1 more."
