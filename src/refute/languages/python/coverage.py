"""Coverage for Python: the source is rewritten to count its blocks and watch its comparisons."""

import ast

from refute.languages.builds import COVERAGE_MARKER, Site
from refute.languages.python.rewriting import with_prelude

_OPERATORS = {
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
    ast.Eq: "eq",
    ast.NotEq: "ne",
}
_PRELUDE = """
import atexit as _refute_exit, operator as _refute_op, os as _refute_os
_refute_runs, _refute_gaps = [0] * {count}, [0] * {count}
def _refute_compare(site, test, one, other, type=type, int=int, abs=abs):
    if type(one) is type(other) is int:
        gap = abs(one - other)
        mark = (2 if gap == 1 else 4 if gap <= 16 else 8) << 3 * (one < other)
        _refute_gaps[site] |= mark if gap else 1
    return test(one, other)
def _refute_print(bytes=bytes, zip=zip, min=min):
    marks = (1 << min(n.bit_length(), 8) >> 1 | gap for n, gap in zip(_refute_runs, _refute_gaps))
    _refute_os.write(1, {marker!r} + bytes(marks))
_refute_exit.register(_refute_print)
"""


def instrument(code: str) -> tuple[str, list[Site]] | None:
    marker = _Marker()
    try:
        tree = marker.visit(ast.parse(code))
        prelude = _PRELUDE.format(count=len(marker.sites), marker=COVERAGE_MARKER)
        return with_prelude(tree, prelude), marker.sites
    except (SyntaxError, ValueError, RecursionError):
        return None


class _Marker(ast.NodeTransformer):
    def __init__(self) -> None:
        self.sites: list[Site] = []

    def generic_visit(self, node: ast.AST) -> ast.AST:
        super().generic_visit(node)
        for part in ("body", "orelse"):
            block = getattr(node, part, None)
            if isinstance(block, list) and block and not isinstance(node, ast.ClassDef):
                self.sites.append(Site(block[0].lineno, is_block=True))
                block.insert(0, ast.parse(f"_refute_runs[{len(self.sites) - 1}] += 1").body[0])
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        if len(node.ops) > 1 or type(node.ops[0]) not in _OPERATORS:
            return node
        self.sites.append(Site(node.lineno))
        test = ast.Attribute(ast.Name("_refute_op"), _OPERATORS[type(node.ops[0])])
        arguments = [ast.Constant(len(self.sites) - 1), test, node.left, node.comparators[0]]
        return ast.Call(ast.Name("_refute_compare"), arguments, [])
