from hypothesis import given
from hypothesis import strategies as st

from refute.workflows.audit.report import cover


@given(st.dictionaries(st.text("abc", max_size=3), st.sets(st.sampled_from("123456"))))
def test_the_small_set_catches_as_much_as_all_and_needs_each_of_its_tests(catches):
    chosen, everything = cover(catches), set().union(*catches.values())
    assert set().union(*chosen.values()) == everything
    for name in chosen:
        assert set().union(*(chosen[other] for other in chosen if other != name)) != everything
