"""Follows a page as its reader would, in a folder of its own and with every service on loopback."""

import os
import re
import shutil
import subprocess
from contextlib import ExitStack

import huggingface_hub
from huggingface_hub import constants

from refute.cli.app import main, parse
from refute.languages.registry import language_of_file
from tests import support
from tests.docs import other_programs, small_benchmarks, stand_ins
from tests.docs.pages import ROOT, Python, our_arguments, steps
from tests.languages.conformance import require
from tests.models.scripted import ScriptedServer
from tests.released import surface
from tests.tasks.hub_server import HubServer, as_parquet

# How the commands begin that no test runs, and why. Any other must have a way to be run.
NOT_RUN = {
    "make test": "it is what runs this test",
    "make lint": "CI runs it before the tests",
    "pip install trl": "it downloads PyTorch",
    "python examples/train_grpo.py": "it needs TRL and a model's weights",
    "pip install torch": "it downloads PyTorch",
    "transformers serve": "it needs PyTorch and a model's weights",
    "python -m benchmarks.endurance": "its samples of memory need a search of a minute",
}
# Enough to take a command through all of its stages. No test here needs it to find anything.
CHEAP_FLAGS = {"timeout": "0.3", "max_rounds": "20", "runs_per_eval": "1", "jobs": "1"}
_REPLY = "".join(
    support.action(name, support.prints(support.HARMLESS))
    for name in ("print_fail_case", "generate_tc", "solve_brute")
)
_PLACEHOLDER = re.compile(r"[A-Z]+(\.\.\.)?")


class Reader(ExitStack):
    """`model` answers for every model, and `hub` has the published data set.

    Python blocks and `refute serve` run in the environment `installed`.
    """

    def __init__(self, folder, monkeypatch, runtime, installed):
        super().__init__()
        self.folder, self.monkeypatch, self.runtime = folder, monkeypatch, runtime
        self.installed, self.scheduler = installed, None
        self.model = self.enter_context(ScriptedServer(lambda request: _REPLY))
        published = {"data/train-00000-of-00001.parquet": as_parquet([support.row()])}
        self.hub = self.enter_context(HubServer(published))
        shutil.copytree(ROOT / "examples", folder / "examples")
        monkeypatch.chdir(folder)
        # `refute spec` has no flag for its time.
        monkeypatch.setattr("refute.workflows.spec.from_validator._DEADLINE_SECONDS", 0.5)
        self._stay_on_loopback()

    def _stay_on_loopback(self):
        """A request for any other host gets as far as the model's server, which is no proxy."""
        for name in [name for name in os.environ if re.match("(?i)HF_|.*_proxy$", name)]:
            self.monkeypatch.delenv(name)
        refuser = self.model.url.removesuffix("/v1")
        variables = {"http_proxy": refuser, "https_proxy": refuser, "no_proxy": "127.0.0.1"}
        variables |= {"HF_ENDPOINT": self.hub.url, "HF_HOME": str(self.folder / "hf")}
        for name, value in variables.items():
            self.monkeypatch.setenv(name, value)
        # In this process, the Hub's client has read its variables already.
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, self.hub.url)
        settings = {"ENDPOINT": self.hub.url, "HUGGINGFACE_CO_URL_TEMPLATE": template}
        settings |= {"HF_ASSETS_CACHE": str(self.folder / "hf/assets"), "HF_HUB_OFFLINE": False}
        for name, value in settings.items():
            self.monkeypatch.setattr(constants, name, value)
        huggingface_hub.close_session()
        self.callback(huggingface_hub.close_session)

    def follow(self, text):
        """Returns the commands that it ran. One that it cannot run fails the test."""
        ran = []
        for step in steps(text):
            if isinstance(step, Python):
                self._run_python(step.code)
            elif step.is_inline and only_names_a_command(step.words):
                continue
            elif not str(step).startswith(tuple(NOT_RUN)):
                self._run(list(step.words))
                ran.append(str(step))
        return ran

    def _run(self, words):
        match words:
            case ["cd", folder]:
                self.monkeypatch.chdir(folder)
            case ["export", setting]:
                self.monkeypatch.setenv(*setting.split("=", 1))
            case ["python", "-m", module, *arguments] if module.startswith("benchmarks."):
                arguments = [self.model.url if "://" in word else word for word in arguments]
                small_benchmarks.run(module, arguments)
            case _ if (arguments := our_arguments(words)) is not None:
                self._run_refute(arguments)
            case _:
                other_programs.run(self, words)

    def _run_refute(self, arguments):
        arguments = stand_ins.fill_in(arguments)
        if not (flags := _parsed(arguments)):
            return
        if solution := flags.get("solution"):
            require(self.runtime, language_of_file(solution).name)
        lacks_predictions = arguments[0] == "eval" and not flags["pred_path"].exists()
        stand_ins.provide(arguments[0], flags)
        # Of a flag that is given twice, the last counts.
        arguments += [f"--{name}={value}" for name, value in CHEAP_FLAGS.items() if name in flags]
        if flags.get("cluster"):
            arguments += ["--cluster", self.scheduler]
        if flags.get("model"):
            arguments += ["--base_url", self.model.url]
        if variable := flags.get("api_key_env"):
            self.monkeypatch.setenv(variable, "a-key")
        if flags.get("tasks") == "starter" and "only" in flags and arguments[0] != "export":
            arguments += ["--only", *(flags["only"] or [stand_ins.STARTER_TASK])]
        if arguments[0] == "serve":
            other_programs.serve(self, arguments, has_port=flags["port"] is not None)
            return
        may_find = flags.get("solution") or arguments[0] == "audit"
        assert main(arguments) in ((0, 1) if may_find else (0,)), arguments
        if lacks_predictions:  # `refute generate` would refuse to add to the stand-in
            flags["pred_path"].unlink()

    def _run_python(self, code):
        for source, name in re.findall(r'load_tasks\("(.+?)"(?:, only=\["(.+?)")?', code):
            stand_ins.task_source(source, name and [name])
        command = [self.installed / "bin/python", "-c", code]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, (code, done.stderr)


def only_names_a_command(words):
    """Whether it gives no value, as `refute hunt --tasks T` does. Its flags must exist."""
    if words[0] != "refute":
        return False
    commands = surface.commands()
    length = max(n for n in (1, 2, 3) if " ".join(words[:n]) in commands)
    flags, rest = commands[" ".join(words[:length])], words[length:]
    for flag in (word for word in rest if word.startswith("-")):
        assert flag in flags, f"{words} has a flag that the command lacks"
    return all(word.startswith("-") or _PLACEHOLDER.fullmatch(word) for word in rest)


def _parsed(arguments):
    """None for --help and --version, which are done once they are parsed."""
    try:
        return vars(parse(arguments))
    except SystemExit as stop:
        assert stop.code == 0, f"refute does not take {arguments}"
        return None
