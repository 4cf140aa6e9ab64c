import re
import subprocess
import sys
import tomllib

from tests import support

FRAMEWORKS = ["dask", "distributed", "inspect_ai", "mcp", "openai", "torch", "trl", "verl"]


def without_frameworks(folder, code):
    script = f"import sys; sys.modules.update(dict.fromkeys({FRAMEWORKS})); {code}"
    return subprocess.run(
        [sys.executable, "-c", script], cwd=folder, capture_output=True, text=True
    )


def test_the_base_install_names_no_framework(pytestconfig):
    project = tomllib.loads((pytestconfig.rootpath / "pyproject.toml").read_text())["project"]
    names = {re.match(r"[\w-]+", each)[0].replace("-", "_") for each in project["dependencies"]}
    assert "pyarrow" in names and names.isdisjoint(FRAMEWORKS)


def test_rewards_need_no_framework(tmp_path):
    code = f"import refute.rewards as r; print(r.trl_reward(None, [''], task=[{support.row()}]))"
    assert without_frameworks(tmp_path, code).stdout == "[0.0]\n"


def test_a_missing_extra_is_named(tmp_path):
    command = [*support.save(tmp_path, [support.prediction("")]), "--cluster", ""]
    done = without_frameworks(tmp_path, f"import refute.cli; sys.exit(refute.cli.main({command}))")
    assert done.returncode == 3 and "refute[cluster]" in done.stderr
    assert "Traceback" not in done.stderr
    done = without_frameworks(tmp_path, "import refute.integrations.inspect_task")
    assert "refute[inspect]" in done.stderr
    done = without_frameworks(tmp_path, "import refute.cli; sys.exit(refute.cli.main(['serve']))")
    assert done.returncode == 3 and "refute[mcp]" in done.stderr
