"""Which versions of <bits/stdc++.h> a program is built with.

g++ instantiates the templates that a header's inline functions use in every build, even from a
precompiled header. Half of that work is for parts of the library that contest code hardly uses. So
a program that names nothing from those parts gets the header without them, and the whole header if
it then fails to build. The choice follows from the source alone, and never from the cache.
"""

import re
from collections.abc import Iterable

WHOLE = "#include_next <bits/stdc++.h>\n"

# Each part by its include guard, with the names that it declares. A name that is missing here
# costs a second build. One that a program declares too could change which overload it calls.
_RARE_PARTS = {
    "ATOMIC": r"atomic\w*|ATOMIC_\w+",
    "BARRIER": r"barrier",
    "BITS_SPECFUN_H": r"(?:beta|expint|hermite|\w*laguerre|\w*legendre|riemann_zeta)[fl]?"
    r"|\w*ellint_\w+|cyl_\w+|sph_\w+",
    "CODECVT": r"codecvt\w*|little_endian|(?:consume|generate)_header",
    "CONDITION_VARIABLE": r"condition_variable\w*|cv_status|notify_all_at_thread_exit",
    "EXECUTION": r"\w*execution\w*",
    "FILESYSTEM": r"filesystem",
    "FUTURE": r"async|launch|promise|packaged_task|(?:shared_)?future\w*",
    "LATCH": r"latch",
    "MEMORY_RESOURCE": r"pmr|memory_resource",
    "MUTEX": r"\w*mutex|lock|lock_guard|(?:adopt|defer|scoped|try|try_to|unique)_lock(?:_t)?"
    r"|call_once|once_flag",
    "REGEX": r"\w*regex\w*|w?[cs]match|\w*sub_match|match_results",
    "SEMAPHORE": r"\w*semaphore|sem_\w+|SEM_\w+|[gs]et(?:timeofday|itimer)|i?time(?:rval|zone)"
    r"|adjtime|[fl]?utimes(?:at)?|timer(?:add|clear|cmp|isset|sub)|ITIMER_\w+|TIME\w+_TO_TIME\w+",
    "SHARED_MUTEX": r"shared_lock",
    "STDATOMIC_H": r"_Atomic|stdatomic|memory_order\w*|kill_dependency",
    "STOP_TOKEN": r"stop_(?:callback|source|token)|nostopstate\w*",
    "SYNCSTREAM": r"\w*sync(?:stream|buf)",
    "THREAD": r"j?thread|this_thread",
    "VALARRAY": r"valarray|g?slice|(?:g?slice|indirect|mask)_array",
}
# The guards are lifted again, since another header that the program includes may need a part.
SHORT = "".join(
    [
        *(f"#define _GLIBCXX_{guard}\n" for guard in _RARE_PARTS),
        WHOLE,
        *(f"#undef _GLIBCXX_{guard}\n" for guard in _RARE_PARTS),
    ]
)
# A program that tests the library's own macros could tell the two headers apart.
_RARE_NAME = re.compile("|".join([*_RARE_PARTS.values(), r"__cpp_lib_\w+|_GLIBCXX_\w+"]))
# Ours is used only where nothing above the #include could change its meaning.
_STARTS_WITH_HEADER = re.compile(
    r"(?:\s|//[^\n\\]*\n|/\*(?:[^*]|\*(?!/))*+\*/)*+#\s*include\s*[<\"]bits/stdc\+\+\.h[>\"]"
)
# The patterns above would take long on a word of megabytes, and the library has no such name.
_NAME = re.compile(r"\b[A-Za-z_]\w{0,63}\b")


def headers_to_try(code: str, other_files: Iterable[str]) -> tuple[str, ...]:
    """The texts to put in the header's place, in order. None if the code does not start with it."""
    if not _STARTS_WITH_HEADER.match(code):
        return ()
    names = {name for text in (code, *other_files) for name in _NAME.findall(text)}
    return (WHOLE,) if any(map(_RARE_NAME.fullmatch, names)) else (SHORT, WHOLE)


def end_of_include(code: str) -> int:
    """Where the header's #include ends if the code starts with it, and else 0."""
    found = _STARTS_WITH_HEADER.match(code)
    return found.end() if found else 0
