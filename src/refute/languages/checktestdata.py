"""Turns a checktestdata script into a Python validator that can run warm.

The converter pastes its whole library above the checks. Defining that library takes twenty times
as long as checking a small input, so here it becomes a module that the first round leaves behind.
All of its state is set anew by the init_lib() with which the checks begin.
"""

import ast
import symtable
import textwrap
from functools import cache
from pathlib import Path

from refute.core.program import Program
from refute.sandbox.faults import BuildFailed

_PROGRAM = """import sys
from itertools import count
del sys.argv[1:]
{definer}
if "ctd" not in sys.modules:
    sys.modules["ctd"] = type(sys)("ctd")
    type(define)(define.__code__, vars(sys.modules["ctd"]))()
from ctd import *
try:
{checks}
except (ValidationError, TypeError) as error:
    sys.exit(error)
"""


def as_python(program: Program) -> Program:
    """It exits with 0 for a valid input, and ignores its arguments."""
    from checktestdata import lib
    from checktestdata.parser import parse
    from checktestdata.tokenizer import tokenize

    try:
        code: str = parse(tokenize(program.code.encode())).python_code(standalone=True)
    except Exception as error:  # its errors share no base class
        raise BuildFailed(f"not valid checktestdata: {error}") from None
    library = Path(lib.__file__).read_text()
    # The last call only reports success, by the exit status 42.
    checks = code[code.index(library) + len(library) :].rstrip().removesuffix("finalize_lib()")
    whole = _PROGRAM.format(definer=_definer(library), checks=textwrap.indent(checks, "    "))
    return Program(whole, "Python 3")


@cache
def _definer(library: str) -> str:
    """A function that defines the library in its globals. Unlike text, it is compiled only once."""
    names = ", ".join(sorted(symtable.symtable(library, "ctd", "exec").get_identifiers()))
    function = ast.parse(f"def define(): global {names}").body[0]
    assert isinstance(function, ast.FunctionDef)
    function.body += ast.parse(library).body
    return ast.unparse(function)
