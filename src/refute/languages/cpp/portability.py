"""Where a Codeforces program may behave differently on Linux, and how Windows would run it."""

import re

from refute.languages.cpp.labels import Label
from refute.languages.lexing import Token, rewrite, tokens

_LONG_NAMES = {
    "LONG_MAX": "__INT_MAX__",
    "LONG_MIN": "(-__INT_MAX__ - 1)",
    "ULONG_MAX": "(~0u)",
    **{f"__builtin_{name}l": f"__builtin_{name}" for name in ("clz", "ctz", "popcount", "ffs")},
}
_RAND_NAMES = {"rand", "RAND_MAX", "random_shuffle"}
_POINTER_SIZED = {"size_t", "ssize_t", "ptrdiff_t", "intptr_t", "uintptr_t", "SIZE_MAX"}
_WINDOWS_MACROS = {"_WIN32", "WIN32", "__WIN32__", "__MINGW32__"}
_LINUX_MACROS = {"__linux__", "__linux", "__unix__", "__unix"}
# Microsoft's generator. Defining these in the program takes them away from the C library.
_WINDOWS_RAND = """
#ifdef __cplusplus
extern "C" {
#endif
static unsigned refute_rand_state = 1;
void refute_srand(unsigned seed) __asm__("srand");
int refute_rand(void) __asm__("rand");
void refute_srand(unsigned seed) { refute_rand_state = seed; }
int refute_rand(void) {
    refute_rand_state = refute_rand_state * 214013 + 2531011;
    return refute_rand_state >> 16 & 32767;
}
#ifdef __cplusplus
}
#endif
"""
# `->*` binds tighter than arithmetic and looser than a cast, so `v.size()->*narrow` needs no search
# for the start of `v`.
_NARROW_SIZES = """
struct refute_narrow {};
template <class T> constexpr T operator->*(T value, refute_narrow) { return value; }
constexpr unsigned operator->*(__SIZE_TYPE__ value, refute_narrow) { return value; }
"""


def platform_dependence(code: str, label: Label) -> tuple[str, ...]:
    """What the program uses that has another size or range on Codeforces."""
    if not label.windows:
        return ()
    found = list(tokens(code))
    names = {token.text for token in found if token.kind == "name"}
    plain_long = not _redefines_long(code) and any(map(_is_plain_long, found))
    narrow_position = "npos" in names and "unsigned" in names
    uses = {
        "32-bit long": plain_long or not names.isdisjoint(_LONG_NAMES),
        "RAND_MAX": not names.isdisjoint(_RAND_NAMES),
        "32-bit pointers": label.pointers_32_bit
        and (narrow_position or not names.isdisjoint(_POINTER_SIZED)),
    }
    return tuple(name for name, used in uses.items() if used)


def as_on_windows(code: str, label: Label) -> str:
    """The source with Windows' `long`, `size_t`, `rand` and predefined macros, as far as text can
    give them. It is unchanged if it uses none."""
    if not label.windows:
        return code
    uses = platform_dependence(code, label)
    size_calls = _size_calls(code) if label.pointers_32_bit and "++" in label.standard else set()

    def change(token: Token) -> str | None:
        if token.start in size_calls:
            return ")->*refute_narrow()"
        if token.text in _WINDOWS_MACROS and token.before[1] != "define":
            return "ONLINE_JUDGE"
        if token.text in _LINUX_MACROS:
            return "refute_not_defined"
        if token.text == "RAND_MAX":
            return "32767"
        if "32-bit pointers" in uses and token.text == "size_t" and token.before[1] != "::":
            return "__UINT32_TYPE__"
        return _narrowed(token) if "32-bit long" in uses else None

    changed = rewrite(code, change) + (_WINDOWS_RAND if "RAND_MAX" in uses else "")
    if size_calls:
        at = next(token.start for token in tokens(changed) if token.kind != "include")
        changed = changed[:at] + _NARROW_SIZES + changed[at:]
    return changed


def _size_calls(code: str) -> set[int]:
    """The last bracket of each `.size()`, if the program has a wider type to mix it with.

    A negative `long long` is less than a 32-bit size, and greater than a 64-bit one.
    """
    if not re.search(r"long\s+long|int64", code):
        return set()
    found = list(tokens(code))
    return {
        last.start
        for name, last in zip(found, found[2:], strict=False)
        if name.before[1] in (".", "->")
        and (name.text, name.after, last.text) in (("size", "(", ")"), ("length", "(", ")"))
        and last.after not in (".", "->", "[", "(")
    }


def _narrowed(token: Token) -> str | None:
    if _is_plain_long(token):
        # `signed` and not `int`, which many programs define as a macro.
        return "" if {token.before[1], token.after} & {"signed", "unsigned"} else "signed"
    if token.kind == "string":
        return re.sub(r"(%[-+ #0*\d.]*)l(?=[diouxX])", r"\1", token.text)
    if token.kind == "number" and (literal := re.fullmatch(r"(\d+[uU]?)[lL]([uU]?)", token.text)):
        return literal[1] + literal[2]
    return _LONG_NAMES.get(token.text)


def _is_plain_long(token: Token) -> bool:
    return token.text == "long" and {token.before[1], token.after}.isdisjoint({"long", "double"})


def _redefines_long(code: str) -> bool:
    return bool(re.search(r"#\s*define\s+long\b", code))
