"""The paper's measure of how subtle a wrong answer is."""

# The paper's threshold on the author's Codeforces rating.
_MIN_STRONG_RATING = 2000


def subtlety(*, hacked: bool, tests_passed: int | None, author_rating: int | None) -> int:
    strong = (author_rating or 0) >= _MIN_STRONG_RATING
    return 10_000 * hacked + (tests_passed or 0) + 10 * strong
