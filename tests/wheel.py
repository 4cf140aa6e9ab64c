"""Installs refute from its wheel, in an environment that does not see the checkout."""

import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).parents[1]


def install(folder):
    """Returns the environment. It borrows the libraries of this one, so nothing is downloaded."""
    _run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=ROOT)
    venv.create(environment := folder / "environment", symlinks=True)
    python = environment / "bin/python"
    offline = ["--no-deps", "--no-index", *folder.glob("*.whl")]
    _run(sys.executable, "-m", "pip", "--isolated", "--python", python, "install", *offline)
    (site_of(environment) / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    found = _run(python, "-c", "import refute; print(refute.__file__)", cwd=folder)
    assert Path(found.strip()).is_relative_to(environment), found
    return environment


def site_of(environment):
    return next(environment.glob("lib/*/site-packages"))


def _run(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout
