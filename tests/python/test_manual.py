"""The example notebook and the manual's programs run."""

import re
import subprocess
import sys

import nbformat
import pytest
from common import ROOT

WIDGET = "application/vnd.jupyter.widget-view+json"


def test_the_notebook_runs(tmp_path):
    source, output = ROOT / "python" / "examples" / "frozen-lake.ipynb", tmp_path / "done.ipynb"
    command = [sys.executable, "-m", "nbconvert", "--execute", "--to", "notebook"]
    subprocess.run([*command, source, "--output", output], check=True)
    cells = nbformat.read(output, as_version=4).cells
    shown = [each.get("data", {}) for cell in cells for each in cell.get("outputs", [])]
    assert sum(WIDGET in each for each in shown) == 2
    assert float(shown[-1]["text/plain"]) == pytest.approx(0.36)


def test_the_manuals_programs_print_what_their_comments_say(tmp_path):
    blocks = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text("utf-8"), re.DOTALL
    )
    program = "\n".join(block for block in blocks if "torch" not in block)
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert printed.splitlines() == re.findall(r"print\(.*\)  # (.*)", program)
