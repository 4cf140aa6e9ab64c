"""Describes the commands and the public Python names of whichever refute is imported."""

import argparse
import enum
import importlib
import inspect
import json
from functools import reduce

from refute.cli.app import _parser

PUBLIC_NAMES = {
    "refute": """
        load_tasks Judge Judge.close Judge.__enter__ Judge.__aenter__ Judge.check_input
        Judge.evaluate Judge.evaluate_many Judge.acheck_input Judge.aevaluate Judge.aevaluate_many
        Task.from_row Program Attempt Attempt.from_json Verdict.to_json Method Outcome Reason
        InputError MachineError RefuteError __version__""",
    "refute.rewards": "trl_reward compute_score",
    "refute.utils.get_dataset": "get_dataset",
    "refute.utils.dataset_parser": "parse_lang desc_problem get_wrong_sub get_correct_sub",
    "refute.utils.checker": "compare_outputs",
    "refute.utils.code_exec": "run_code is_fail_case",
}


def commands(parser=None):
    """{command: {flag or positional argument: what it takes}}"""
    parser = parser or _parser()
    found = {parser.prog: {}}
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for subparser in action.choices.values():
                found |= commands(subparser)
            continue
        for name in action.option_strings or [action.metavar or action.dest]:
            found[parser.prog][name] = {
                "default": _plain(action.default),
                "choices": action.choices and sorted(map(str, action.choices)),
                "nargs": action.nargs,
                "required": action.required,
            }
    return found


def names():
    return {
        f"{module}.{name}": _describe(
            reduce(getattr, name.split("."), importlib.import_module(module))
        )
        for module, listed in PUBLIC_NAMES.items()
        for name in listed.split()
    }


def _describe(thing):
    if isinstance(thing, enum.EnumType):
        return {"members": {member.name: member.value for member in thing}}
    if isinstance(thing, type) and issubclass(thing, Exception):
        return {"bases": sorted(base.__name__ for base in thing.__mro__)}
    if not callable(thing):
        return {"type": type(thing).__name__}
    parameters = {}
    for position, each in enumerate(inspect.signature(thing).parameters.values()):
        by_position = each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)
        parameters[each.name] = {
            "kind": each.kind.name,
            "position": position if by_position else None,
            "required": each.default is each.empty,
            "default": None if each.default is each.empty else _plain(each.default),
        }
    return {"async": inspect.iscoroutinefunction(thing), "parameters": parameters}


def _plain(value):
    return json.loads(json.dumps(value, default=str))
