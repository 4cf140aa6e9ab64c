import nbformat
from nbclient import NotebookClient

from tests.docs.pages import ROOT


def test_the_notebook_goes_from_a_statement_to_a_shrunk_input(tmp_path, monkeypatch):
    # The kernel is this environment's, whatever kernels and settings the user has.
    for name in ("JUPYTER_PATH", "JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "IPYTHONDIR"):
        monkeypatch.setenv(name, str(tmp_path))
    notebook = nbformat.read(ROOT / "examples/hunt.ipynb", as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in cells), "it is stored without its outputs"
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    texts = (
        "".join(each.get("text") or each.data["text/plain"] for each in cell.outputs)
        for cell in cells
    )
    found, spec, confirmed, small, mended = filter(None, texts)
    assert found.startswith("Unconfirmed finding")
    assert "n: 1..1000" in spec and "line 2, column 3" in spec
    assert confirmed.startswith("Confirmed counterexample")
    assert small.startswith("Confirmed counterexample") and "Input:\n  3\n" in small
    assert mended.startswith("Nothing found in 1,000 inputs")
