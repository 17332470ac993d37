"""The notebooks in examples/ run, and show what their text says."""

import nbformat
import pytest
from catalogue import ROOT
from nbclient import NotebookClient

# Figures that each notebook's text quotes or relies on, as its outputs must show them.
SHOWN = {
    "grades": ["b0 = 7.5612, b1 = -0.2852, sum = 117.63", "16.3%", "10.911"],
    "notas": ["b0 = 7.5612, b1 = -0.2852, soma = 117.63", "16,3%", "10.911"],
    "crabs": ["b0 = 1.1870, b1 = 1.0975", "CL^0.9669", "0.966", "0.631", "0.387"],
    "caranguejos": ["b0 = 1.1870, b1 = 1.0975", "CL^0,9669", "0,966", "0,631", "0,387"],
}
NOTEBOOKS = sorted(ROOT.glob("examples/*.ipynb"))


def test_every_notebook_is_known():
    assert {path.stem for path in NOTEBOOKS} == set(SHOWN)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_the_notebook_runs(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in cells), "store it without outputs"
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()

    outputs = [output for cell in cells for output in cell.outputs]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    shown = "".join(output.get("text") or output.data["text/plain"] for output in outputs)
    assert [text for text in SHOWN[path.stem] if text not in shown] == []
    for cell in cells:
        figures = sum("image/png" in output.get("data", ()) for output in cell.outputs)
        assert figures == (".plot" in cell.source or ".hist" in cell.source), cell.source
    assert [each.suffix for each in tmp_path.iterdir()] == [".html"]
