"""Turns a changed syntax tree back into a source."""

import ast


def with_prelude(tree: ast.Module, prelude: str) -> str:
    """The prelude runs first, but for imports from `__future__`, before which nothing may stand."""
    imports = (each for each in tree.body if isinstance(each, ast.ImportFrom))
    future = [each for each in imports if each.module == "__future__"]
    tree.body = [*future, *ast.parse(prelude).body, *(s for s in tree.body if s not in future)]
    return ast.unparse(ast.fix_missing_locations(tree))
