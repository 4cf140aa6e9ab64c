"""Puts the switches of native/mutants.hpp into a source in C or C++.

The syntax tree knows no types and no macros, so some switches do not compile. The lines of those
are left as they were in the next try.
"""

import re
from dataclasses import replace

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser

from refute.languages import mutants as changes
from refute.languages.cpp import headers
from refute.languages.cpp.compiler import NATIVE, Compilers, Recipe
from refute.languages.mutants import Mutants

# One error can hide another. Each try is a build of some seconds.
_TRIES = 3
# The switches need C++17, and most C is C++ too.
_NEW_STANDARDS = ("17", "20", "23")
_ERROR = re.compile(r"main\.cpp:(\d+):\d+: +(?:error|required from|in .constexpr. expansion)")
_COMPARISONS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
_LOOPS = ("for_statement", "for_range_loop", "while_statement", "do_statement")
_LEFT_OUT = ("expression_statement", "break_statement", "continue_statement", "return_statement")
_TAKE_A_VALUE = ("init_declarator", "assignment_expression", "return_statement")
# These need constants, or are not code that runs.
_UNTOUCHED = (
    *("template_argument_list", "array_declarator", "static_assert_declaration", "ERROR"),
    *("parameter_list", "enumerator_list", "sizeof_expression", "decltype"),
)
_CONSTANT = re.compile(r"(?:static\s+)?(?:inline\s+)?(?:constexpr\b|const\b[^(\[.]*$)")
_NAMED_CONSTANT = re.compile(
    r"(?m)(?:^#define\s+(\w+)\s+\(?|^const(?:expr)?\s[^(=]*?(\w+)\s*=\s*)\d"
)
_GLOBAL_ARRAY = re.compile(r"(\w+)\s*\[")
_READS = re.compile(r"\b(?:cin|scanf|getline)\b")
_LARGE_OR_SMALL = re.compile(r"\d[eE]|[\d']{6}")


def with_mutants(compilers: Compilers, recipe: Recipe) -> tuple[Recipe, Mutants] | None:
    if "++" not in recipe.standard:
        recipe = replace(recipe, flags=(*recipe.flags, "-fpermissive"))
    if "++" not in recipe.standard or not recipe.standard.endswith(_NEW_STANDARDS):
        recipe = replace(recipe, standard="c++17")
    plain_lines: set[int] = set()
    for _ in range(_TRIES):
        try:
            source = _Source(recipe.code, plain_lines)
        except RecursionError:
            return None
        support = f"#define REFUTE_MUTANTS {len(source.mutants)}\n"
        support += (NATIVE / "mutants.cpp").read_text()
        files = (*recipe.files, ("_mutants.cpp", support))
        changed = replace(recipe, code=_with_switches(source.text), files=files)
        if (compiled := compilers.compile(changed)).binary:
            return changed, source.mutants
        plain_lines.update(map(int, _ERROR.findall(compiled.messages)))
    return None


def _with_switches(code: str) -> str:
    """They come before the program's macros, but after a header that may be precompiled."""
    at = headers.end_of_include(code)
    rounds = ", ".join(map(str, changes.LOOP_ROUNDS))
    switches = (NATIVE / "mutants.hpp").read_text().replace("REFUTE_LOOP_ROUNDS", rounds)
    line = code.count("\n", 0, at) + 1
    return f"{code[:at]}\n{switches}#line {line}\n{code[at:]}"


def _text(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


class _Source:
    """`text` is the source with its switches. Every line keeps its number."""

    def __init__(self, code: str, plain_lines: set[int]) -> None:
        self._code, self._plain_lines = code.encode(errors="replace"), plain_lines
        root = Parser(Language(tree_sitter_cpp.language())).parse(self._code).root_node
        declarations = (_text(each) for each in root.children if each.type == "declaration")
        self._arrays = {name for text in declarations for name in _GLOBAL_ARRAY.findall(text)}
        # All uses of a named constant change together, so each has one number.
        self._constants = {"".join(names): 0 for names in _NAMED_CONSTANT.findall(code)}
        self.mutants = Mutants()
        self.text = self._code[: root.start_byte].decode() + self._changed(root, runs=False)

    def _changed(self, node: Node, *, runs: bool) -> str:
        """`runs` says that the node is inside a function."""
        if node.type in _UNTOUCHED or _is_constant(node):
            return _text(node)
        runs = runs or node.type == "compound_statement"
        parts = {child: self._changed(child, runs=runs) for child in node.children}
        is_free = runs and not node.has_error and self._is_free(node)
        if is_free and (whole := self._change_parts(node, parts)):
            return self._as_condition(node, whole)
        text = self._joined(node, parts)
        return self._as_condition(node, self._wrapped(node, text)) if is_free else text

    def _is_free(self, node: Node) -> bool:
        first = node.start_point.row + 1
        last = first if node.type.endswith(("statement", "loop")) else node.end_point.row + 1
        return self._plain_lines.isdisjoint(range(first, last + 1))

    def _joined(self, node: Node, parts: dict[Node, str]) -> str:
        pieces, done = [], node.start_byte
        for child, text in parts.items():
            pieces += [self._code[done : child.start_byte].decode(errors="replace"), text]
            done = child.end_byte
        return "".join(pieces) + self._code[done : node.end_byte].decode(errors="replace")

    def _add(self, node: Node, kind: tuple[str, ...]) -> int:
        return self.mutants.add(node.start_point.row + 1, kind)

    def _change_parts(self, node: Node, parts: dict[Node, str]) -> str | None:
        """The node's text, if it gets a switch that goes between its children."""
        field, children = node.child_by_field_name, node.children
        operator = _text(field("operator"))
        if node.type == "binary_expression" and operator in _COMPARISONS:
            parts[field("operator") or node] = ","
            at = self._add(node, changes.COMPARISON)
            return f"refute_{_COMPARISONS[operator]}({at}, {self._joined(node, parts)})"
        if node.type in _LOOPS and (body := field("body")):
            at = self._add(node, changes.LOOP)
            parts[body] = f"{{ if (refute_loop_ends({at}, refute_{at}++)) break; {parts[body]} }}"
            return f"{{ long refute_{at} = 0; {self._joined(node, parts)} }}"
        name = _text(children[0]).removeprefix("std::") if children else ""
        if node.type == "call_expression" and name in ("min", "max"):
            if children[-1].named_child_count != 2:
                return None
            at = self._add(node, changes.EXTREME)
            return f"refute_{name}({at}, {parts[children[-1]][1:]}"
        if node.type == "subscript_expression" and name in self._arrays:
            at, index = self._add(node, changes.ARRAY), parts[children[-1]][1:-1]
            return f"{name}[refute_index({at}, sizeof {name} / sizeof {name}[0], {index})]"
        return None

    def _wrapped(self, node: Node, text: str) -> str:
        """The node's text inside the switch that it gets, if any."""
        operator, parent = _text(node.child_by_field_name("operator")), node.parent
        role = parent.type if parent else ""
        if node.type in _LEFT_OUT and _may_be_left_out(node):
            return f"{{ if (!refute_switch({self._add(node, changes.STATEMENT)})) {text} }}"
        if node.type == "binary_expression" and operator in ("+", "-", "*", "/", "%"):
            return f"refute_number({self._add(node, changes.NUMBER)}, {text})"
        if operator in ("+=", "-=", "*=") and role == "expression_statement":
            return f"refute_sum({self._add(node, changes.NUMBER)}, {text})"
        if node.type == "identifier" and text in self._constants and role.endswith("expression"):
            at = self._constants[text] = self._constants[text] or self._add(node, changes.CONSTANT)
            return f"refute_constant({at}, {text})"
        if node.type == "number_literal" and _LARGE_OR_SMALL.search(text):
            return f"refute_constant({self._add(node, changes.CONSTANT)}, {text})"
        if node.type == "number_literal" and role in _TAKE_A_VALUE:
            return f"refute_number({self._add(node, changes.NUMBER)}, {text})"
        return text

    def _as_condition(self, node: Node, text: str) -> str:
        if not _is_condition(node):
            return text
        return f"refute_condition({self._add(node, changes.CONDITION)}, bool({text}))"


def _is_constant(node: Node) -> bool:
    if node.parent and node.parent.type == "case_statement":
        return node == node.parent.child_by_field_name("value")
    declares = node.type in ("declaration", "function_definition")
    return declares and bool(_CONSTANT.match(_text(node)))


def _may_be_left_out(node: Node) -> bool:
    """Not a read, whose loss any test shows, and not a function's last `return`."""
    block = node.parent
    if node.type != "return_statement":
        return bool(node.named_child_count or node.child_count > 1) and not _READS.search(
            _text(node)
        )
    owner = block and (block.parent if block.type == "compound_statement" else block)
    return bool(owner and owner.type == "if_statement" and not node.named_child_count)


def _is_condition(node: Node) -> bool:
    """Whether it decides a branch. Of `a && b`, its two parts do."""
    parent, logic = node.parent, ("&&", "||", "and", "or")
    if not (parent and node.is_named) or node.type in ("comment", "declaration"):
        return False
    if parent.type == "binary_expression":
        is_logic = _text(parent.child_by_field_name("operator")) in logic
        return is_logic and _text(node.child_by_field_name("operator")) not in logic
    if parent.type == "condition_clause" and parent.parent:
        return parent.parent.type == "if_statement" and node == parent.child_by_field_name("value")
    is_choice = parent.type == "conditional_expression"
    return is_choice and node == parent.child_by_field_name("condition")
