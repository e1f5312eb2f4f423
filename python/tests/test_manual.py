import doctest
import inspect
import re

import nbclient
import nbformat
from support import ROOT

import tertulia


def test_the_listings_run():
    page = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    listings = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert len(listings) >= 5
    exec("\n".join(listings), {})  # noqa: S102
    assert doctest.testmod(tertulia).failed == 0


def test_the_notebook_fits_plots_and_shows_a_report():
    notebook = nbformat.read(ROOT / "docs/calibration.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, startup_timeout=300).execute()
    shown = [it.get("data", {}) for cell in notebook.cells for it in cell.get("outputs", [])]
    assert any("image/png" in data for data in shown)
    assert shown[-1]["text/html"].startswith("<iframe")


def test_everything_public_has_a_docstring():
    for name in tertulia.__all__:
        item = getattr(tertulia, name)
        assert inspect.getdoc(item), name
        members = inspect.getmembers(item) if inspect.isclass(item) else []
        for part, member in members:
            if not part.startswith("_") and (inspect.isroutine(member) or type(member) is property):
                assert inspect.getdoc(member), f"{name}.{part}"
