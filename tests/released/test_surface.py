"""Commands, flags and public names may be added. None may go, or change its meaning."""

import subprocess
import sys

import pytest

from tests.released import surface
from tests.released.stored import known_part, snapshot


@pytest.mark.parametrize("name", snapshot("commands"))
def test_a_command_keeps_its_flags_choices_and_defaults(name):
    released, now = snapshot("commands")[name], surface.commands()[name]
    for flag in released.keys() & now.keys():
        if choices := released[flag]["choices"]:
            now[flag]["choices"] = [each for each in now[flag]["choices"] if each in choices]
    assert known_part(now, released) == released
    assert not [flag for flag in now.keys() - released.keys() if now[flag]["required"]]


@pytest.mark.parametrize("name", snapshot("names"))
def test_a_public_name_keeps_its_signature(name):
    released, now = snapshot("names")[name], surface.names()[name]
    for parameter, was in released.get("parameters", {}).items():
        if was["required"] and parameter in now["parameters"]:  # no caller sees it gain a default
            now["parameters"][parameter] |= {"required": True, "default": None}
    assert known_part(now, released) == released
    for added in now.get("parameters", {}).keys() - released.get("parameters", {}).keys():
        assert not now["parameters"][added]["required"], added


@pytest.mark.parametrize(
    ("module", "flag"),
    [("refute", "--version"), ("refute.eval", "--pred_path"), ("refute.generate_preds", "--model")],
)
def test_a_module_still_runs_as_a_program(module, flag):
    assert flag in subprocess.check_output([sys.executable, "-m", module, "--help"], text=True)
