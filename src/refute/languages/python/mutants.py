"""Puts switches for mutants into a Python source. ../mutants.py has the protocol."""

import ast

from refute.languages import mutants as changes
from refute.languages.builds import COVERAGE_MARKER
from refute.languages.mutants import Mutants
from refute.languages.python.rewriting import with_prelude

_COMPARISONS = {ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge"}
_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod)
_LEFT_OUT = (ast.Expr, ast.AugAssign, ast.Break, ast.Continue)
# Built-in names are bound as defaults, since a program may give them another meaning.
_SWITCHES = """
import atexit as _refute_exit, operator as _refute_op, os as _refute_os, struct as _refute_struct
_refute_mutant, _refute_allowed = _refute_struct.unpack({header!r}, _refute_os.read(0, {size}))
_refute_differs, _refute_steps = bytearray({count} + 1), [0]
def _refute_step():
    _refute_steps[0] += 1
    if _refute_steps[0] > _refute_allowed:
        raise SystemExit(1)
def _refute_switch(at, differs=True):
    if differs:
        _refute_differs[at] = _refute_differs[at] or 1
        return at == _refute_mutant
    return False
def _refute_condition(at, value):
    _refute_step()
    return not value if _refute_switch(at + (not value)) else value
def _refute_compare(at, test, one, other):
    value = test(one, other)
    return not value if _refute_switch(at, (value == test(other, one)) is True) else value
def _refute_either(at, choose, first, second):
    value = choose(first, second)
    is_first = value is first
    return (second if is_first else first) if _refute_switch(at + is_first) else value
def _refute_number(at, value, type=type, int=int, float=float, abs=abs, enumerate=enumerate):
    kind = type(value)
    if kind is not int and kind is not float:
        return value
    if kind is int and _refute_differs[at] <= value.bit_length() < 255:
        _refute_differs[at] = value.bit_length() + 1
    others = [value + 1, value - 1]
    if abs(value) < 1e38 and (kind is float or abs(value) > 2**15):
        width = 2**32 if abs(value) < 2**63 else 2**64
        half = (value + width // 2) % width - width // 2 if kind is int else value
        single = _refute_struct.unpack("f", _refute_struct.pack("f", value))[0]
        others += [half, kind(float(value)), kind(single)]
    for i, other in enumerate(others):
        if _refute_switch(at + i, other != value):
            return other
    return value
def _refute_constant(at, value, type=type):
    if _refute_switch(at, value < 1e-3):
        return 0
    if _refute_switch(at + 1, value < 1e-3):
        return value * 1000
    return type(value)(value / 1000) if _refute_switch(at + 2, value >= 1e5) else value
def _refute_loop_ends(at, done, rounds={rounds}):
    _refute_step()
    return done in rounds and _refute_switch(at + rounds.index(done))
def _refute_print():
    if not _refute_mutant:
        __import__("sys").stdout.flush()
        steps = _refute_struct.pack({steps!r}, _refute_steps[0])
        _refute_os.write(1, {marker!r} + steps + _refute_differs)
_refute_exit.register(_refute_print)
"""


def with_mutants(code: str) -> tuple[str, Mutants] | None:
    switcher = _Switcher()
    try:
        tree = switcher.visit(ast.parse(code))
        switches = _SWITCHES.format(
            header=changes.HEADER.format,
            size=changes.HEADER.size,
            steps=changes.STEPS.format,
            count=len(switcher.mutants),
            rounds=changes.LOOP_ROUNDS,
            marker=COVERAGE_MARKER,
        )
        return with_prelude(tree, switches), switcher.mutants
    except (SyntaxError, ValueError, RecursionError):
        return None


class _Switcher(ast.NodeTransformer):
    def __init__(self) -> None:
        self.mutants = Mutants()

    def _call(
        self, name: str, kind: tuple[str, ...], node: ast.expr | ast.stmt, *arguments: ast.expr
    ) -> ast.expr:
        at = ast.Constant(self.mutants.add(node.lineno, kind))
        return ast.copy_location(ast.Call(ast.Name(f"_refute_{name}"), [at, *arguments], []), node)

    def _condition(self, test: ast.expr) -> ast.expr:
        if isinstance(test, ast.BoolOp):
            test.values = list(map(self._condition, test.values))
        return self._call("condition", changes.CONDITION, test, test)

    def visit_match_case(self, node: ast.match_case) -> ast.AST:
        """A pattern must stay a literal."""
        pattern, node.pattern = node.pattern, ast.MatchAs()
        self.generic_visit(node)
        node.pattern = pattern
        return node

    def generic_visit(self, node: ast.AST) -> ast.AST:
        super().generic_visit(node)
        match node:
            case ast.If() | ast.IfExp():
                node.test = self._condition(node.test)
            case ast.comprehension():
                node.ifs = list(map(self._condition, node.ifs))
            case ast.Compare(left, [test], [right]) if type(test) in _COMPARISONS:
                function = ast.Attribute(ast.Name("_refute_op"), _COMPARISONS[type(test)])
                return self._call("compare", changes.COMPARISON, node, function, left, right)
            case ast.Call(ast.Name("min" | "max"), [first, second], []) if not any(
                isinstance(each, ast.Starred) for each in node.args
            ):
                return self._call("either", changes.EXTREME, node, node.func, first, second)
            case ast.BinOp() if isinstance(node.op, _ARITHMETIC):
                return self._call("number", changes.NUMBER, node, node)
            case ast.Constant(int(value) | float(value)) if 0 < value < 1e-3 or 1e5 <= value < 1e38:
                return self._call("constant", changes.CONSTANT, node, node)
            case ast.Assign(value=ast.Constant(int())):
                node.value = self._call("number", changes.NUMBER, node, node.value)
            case ast.For() | ast.While():
                return self._counted(node)
            case ast.stmt() if isinstance(node, _LEFT_OUT):
                switch = self._call("switch", changes.STATEMENT, node)
                return ast.If(switch, [ast.Pass()], self._with_narrower_sum(node))
        return node

    def _with_narrower_sum(self, node: ast.stmt) -> list[ast.stmt]:
        if not (isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name)):
            return [node]
        total = self._call("number", changes.NUMBER, node, ast.Name(node.target.id))
        return [node, ast.Assign([node.target], total)]

    def _counted(self, loop: ast.For | ast.While) -> ast.stmt:
        at = self.mutants.add(loop.lineno, changes.LOOP)
        done = f"_refute_{at}"
        check = f"if _refute_loop_ends({at}, {done}): break\n{done} += 1"
        loop.body[:0] = ast.parse(check).body
        return ast.If(ast.Constant(True), [*ast.parse(f"{done} = 0").body, loop], [])
