import subprocess
import sys
import textwrap

import numpy as np

import wgtensor as xp


def same(found, expected, rtol=0.0, atol=0.0):
    """The same shape, dtype and values as NumPy's."""
    assert isinstance(found, xp.Array)
    found, expected = np.asarray(found), np.asarray(expected)
    if rtol or atol:
        np.testing.assert_allclose(found, expected, rtol, atol, strict=True)
    else:
        np.testing.assert_array_equal(found, expected, strict=True)


def numbers(shape, dtype="float32", seed=0, bound=50):
    """Small whole numbers, on which float arithmetic is exact."""
    rng = np.random.default_rng(seed)
    values = rng.integers(-bound, bound, shape)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * rng.integers(-bound, bound, shape)
    return np.asarray(values > 0 if np.dtype(dtype) == bool else values).astype(dtype)


def run_script(source, folder):
    script = folder / "script.py"
    script.write_text(textwrap.dedent(source))
    result = subprocess.run(
        [sys.executable, script],
        cwd=folder,
        capture_output=True,
        text=True,
        check=False,
        timeout=300,
    )
    assert result.returncode == 0, result.stderr
    return result.stdout
