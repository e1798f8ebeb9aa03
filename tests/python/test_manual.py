"""Every snippet of the README and the manual runs. js/test/node has those in JavaScript."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from support import run_script

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["WGTENSOR_BUILD"])
PAGES = [SOURCE / "README.md", *sorted((SOURCE / "docs").glob("*.md"))]

# What the snippets take as given.
PYTHON_PRELUDE = """
import numpy as np
import wgtensor as xp
samples, labels = np.random.default_rng(0).random((20, 3), np.float32), np.arange(20) % 2
state, system, dt = xp.ones(3), xp.eye(3), 0.1
"""
CPP_PRELUDE = """
#include <iostream>
#include <wgtensor/wgtensor.hpp>
const int16_t pointer[32]{};
"""


def snippets_in(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def pages_with(language):
    return [pytest.param(page, id=page.name) for page in PAGES if snippets_in(page, language)]


@pytest.mark.parametrize("page", pages_with("python"))
def test_python_snippets(page, tmp_path):
    source = "\n".join([PYTHON_PRELUDE, *snippets_in(page, "python"), "print('the end')"])
    assert run_script(source, tmp_path).endswith("the end\n")


def test_cpp_snippets(tmp_path):
    bodies = [
        re.sub("#include.*", "", "".join(snippets_in(page, "cpp")))
        for page in PAGES
        if snippets_in(page, "cpp")
    ]
    assert len(bodies) >= 2
    blocks = "".join(f"{{{body}}}" for body in bodies)
    (tmp_path / "main.cpp").write_text(f"{CPP_PRELUDE}int main() {{{blocks}}}")
    np.save(tmp_path / "points.npy", np.random.default_rng(0).random((20, 3), np.float32))
    library = BUILD / "src"
    options = [f"-I{SOURCE / 'include'}", f"-L{library}", "-lwgtensor", f"-Wl,-rpath,{library}"]
    subprocess.run(["c++", "-std=c++20", "main.cpp", *options], cwd=tmp_path, check=True)
    output = subprocess.run(["./a.out"], cwd=tmp_path, check=True, capture_output=True, text=True)
    assert "[[1. 2. 3.]" in output.stdout
    assert "kernel, shape and operations" in output.stdout
