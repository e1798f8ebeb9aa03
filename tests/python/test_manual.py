import re
from pathlib import Path

from support import run_script

DOCS = Path(__file__).parents[2] / "docs"


def test_the_snippets_on_models_run(tmp_path):
    snippets = re.findall(r"```python\n(.*?)```", (DOCS / "models.md").read_text(), re.DOTALL)
    assert run_script("\n".join([*snippets, "print(len(losses))"]), tmp_path) == "100\n"
