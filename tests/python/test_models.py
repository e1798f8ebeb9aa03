"""The example models: against transformers, as programs, and over a long generation."""

import json
import os
import shutil
import subprocess
import sys
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from support import run_script
from tokenizers import Tokenizer

import wgtensor as xp

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples/models"
sys.path.insert(0, str(EXAMPLES))

import passages  # noqa: E402
import search  # noqa: E402
from gpt2 import GPT2  # noqa: E402

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
DISTILGPT2 = "distilbert/distilgpt2"
PROMPT = "The lighthouse keeper climbed the stairs, and"
THE = 262  # GPT-2's token for " the"
NOTES = "The café sells rye bread.\nOur cat sleeps all day.\nThe train leaves at ten.\n"
# Three lengths of padding, and a batch with a spare row. The last is past tokenizer.json's limit.
TEXTS = [*NOTES.splitlines(), "Naïve 東京 tourists don't tip 15% — or do they? 🙂", NOTES * 8]


@pytest.fixture(scope="module")
def reference():
    tasks = {"embed": [MINILM, TEXTS], "generate": [DISTILGPT2, PROMPT, 64]}
    script = Path(__file__).with_name("transformers_answers.py")
    command = [ROOT / ".web-tools/oracle/bin/python", script]
    result = subprocess.run(command, input=json.dumps(tasks), capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


@pytest.fixture(autouse=True)
def programs_get_a_quick_adapter(monkeypatch):
    """Debian's software adapter takes seconds for a token, ten times as long as the newer one."""
    if xp.default_device().info.type == "software":
        for driver in ROOT.glob(".web-tools/lavapipe/share/vulkan/icd.d/*.json"):
            monkeypatch.setenv("VK_DRIVER_FILES", str(driver))


@pytest.fixture
def notes(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text(NOTES, "utf-8-sig", newline="\r\n")
    return path


def run(program, *arguments, typed="", folder=None):
    command = [sys.executable, "-B", EXAMPLES / program, *arguments]
    return subprocess.run(command, input=typed, cwd=folder, capture_output=True, text=True)


def random_gpt2_weights(layers, width, vocabulary=64, capacity=1024):
    shapes = {"wte.weight": (vocabulary, width), "wpe.weight": (capacity, width)}
    parts = {
        "ln_1": (width,),
        "ln_2": (width,),
        "attn.c_attn": (width, 3 * width),
        "attn.c_proj": (width, width),
        "mlp.c_fc": (width, width),
        "mlp.c_proj": (width, width),
    }
    named = {f"h.{i}.{part}": shape for i in range(layers) for part, shape in parts.items()}
    for name, shape in (named | {"ln_f": (width,)}).items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[-1:]}
    rng = np.random.default_rng(0)
    return {name: rng.standard_normal(shape, np.float32) for name, shape in shapes.items()}


@pytest.fixture(scope="module")
def tiny_gpt2(tmp_path_factory):
    """A folder with GPT-2's tokenizer, a context of 8, and weights that always say " the"."""
    folder = tmp_path_factory.mktemp("tiny")
    config = json.loads(Path(hf_hub_download(DISTILGPT2, "config.json")).read_text())
    (folder / "config.json").write_text(json.dumps(config | {"n_layer": 1, "n_head": 1}))
    (folder / "tokenizer.json").symlink_to(hf_hub_download(DISTILGPT2, "tokenizer.json"))
    weights = random_gpt2_weights(1, 8, config["vocab_size"], capacity=8)
    weights["ln_f.weight"][:] = 0
    weights["wte.weight"][THE] = 100 * weights["ln_f.bias"]
    xp.save(folder / "model.safetensors", {name: xp.asarray(x) for name, x in weights.items()})
    return folder


def test_minilm_matches_transformers(reference):
    found = np.asarray(search.Encoder(MINILM).encode(TEXTS), np.float64)
    expected = np.array(reference["embed"])
    lengths = np.linalg.norm(found, axis=1)
    cosines = np.vecdot(found, expected) / lengths / np.linalg.norm(expected, axis=1)
    np.testing.assert_allclose(lengths, 1, rtol=1e-5)
    assert cosines.min() >= 0.99999


def test_gpt2_matches_transformers_for_64_tokens(reference, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(EXAMPLES), prepend=os.pathsep)
    source = f"""
        import itertools
        import generate
        import wgtensor as xp

        xp.set_default_device("gpu")
        model, tokenizer, _ = generate.load({DISTILGPT2!r})
        tokens = model.generate(tokenizer.encode({PROMPT!r}).ids)
        print(list(itertools.islice(tokens, 64)))
    """
    assert len(reference["generate"]) == 64
    assert json.loads(run_script(source, tmp_path)) == reference["generate"]


def test_1000_tokens_compile_nothing_copy_no_cache_and_hold_flat_memory():
    weights = {name: xp.asarray(x) for name, x in random_gpt2_weights(2, 64).items()}
    model = GPT2(weights, layers=2, heads=2, eps=1e-5)
    tokens = model.generate([1, 2, 3])
    next(tokens)
    xp.release_caches()  # The peak starts again, without the setup's.
    list(islice(tokens, 3))
    warm = xp.memory()

    live_bytes = [xp.memory().live_bytes for _ in islice(tokens, 1000)]
    after = xp.memory()
    assert live_bytes == [warm.live_bytes] * 1000
    assert (after.compiles, after.plans) == (warm.compiles, warm.plans)
    # A copy of even one head's keys would raise the peak by this much.
    assert after.peak_bytes - warm.live_bytes < model.caches[0][0, 0].nbytes


def test_search_answers_queries_given_as_arguments(notes):
    result = run("search.py", notes, "a pet", "a bakery", "--top", "1")
    assert result.returncode == 0, result.stderr
    _, pet, _, bakery = result.stdout.splitlines()
    assert pet.endswith("line 2: Our cat sleeps all day.")
    assert bakery.endswith("line 1: The café sells rye bread.")
    assert 0.2 < float(pet.split()[0]) < 1


def test_search_answers_typed_queries_and_outlives_a_bad_one(notes):
    result = run("search.py", notes, typed="word " * 300 + "\n\nrailway\n")
    assert result.returncode == 0, result.stderr
    assert "the query is longer" in result.stderr
    assert result.stdout.splitlines()[0].endswith("line 3: The train leaves at ten.")


def test_generate_prints_the_continuation(reference):
    result = run("generate.py", PROMPT, "--model", DISTILGPT2, "--tokens", "4")
    tokenizer = Tokenizer.from_file(hf_hub_download(DISTILGPT2, "tokenizer.json")).compile()
    assert result.stdout == f"{PROMPT}{tokenizer.decode(reference['generate'][:4])}\n"


def test_generate_says_when_the_context_is_full(tiny_gpt2):
    result = run("generate.py", "One two three four five six", "--model", tiny_gpt2)
    assert result.stdout == "One two three four five six the the the\n"
    assert "context of 8 tokens is full" in result.stderr


def test_generate_stops_at_the_end_token(tiny_gpt2, tmp_path):
    config = shutil.copytree(tiny_gpt2, tmp_path / "model") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"eos_token_id": THE}))
    result = run("generate.py", "One", "--model", config.parent)
    assert (result.returncode, result.stdout) == (0, "One\n")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (["search.py", "absent.txt"], "cannot read absent.txt"),
        (["search.py", "empty.txt"], "empty.txt is empty"),
        (["search.py", "binary"], "binary file"),
        (["search.py", "utf16.txt"], "--encoding utf-16"),
        (["search.py", "notes.txt", "--model", "./no/such/folder"], "neither a folder nor"),
        (["search.py", "notes.txt", "--model", "."], "has no config.json"),
        (["search.py", "notes.txt", "--model", "tiny"], "another kind of model"),
        (["generate.py", ""], "the prompt is empty"),
        (["generate.py", b"caf\xe9"], "bytes that are not text"),
        (["generate.py", "word " * 9, "--model", "tiny"], "the model takes 8"),
    ],
)
def test_bad_input_gets_one_line(command, cause, notes, tiny_gpt2):
    folder = notes.parent
    (folder / "empty.txt").write_text(" \n")
    (folder / "binary").write_bytes(bytes(range(32)))
    (folder / "utf16.txt").write_text(NOTES, "utf-16")
    (folder / "tiny").symlink_to(tiny_gpt2)
    result = run(*command, folder=folder)
    assert (result.returncode, result.stdout) == (1, "")
    [line] = result.stderr.splitlines()
    assert cause in line


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_file_is_read_in_its_encoding(encoding, tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text(NOTES, encoding, newline="\r\n")
    assert passages.read_text(path, encoding) == NOTES


def test_passages_are_paragraphs_or_else_lines():
    def split(text, by_line=False):
        return list(passages.split(text, lambda _: True, by_line))

    assert split("\na\nb\n \n  c\n") == [(2, "a b"), (5, "c")]
    assert split("\na\nb\n\n") == [(2, "a"), (3, "b")]
    assert split("a\nb\n\nc", by_line=True) == [(1, "a"), (2, "b"), (4, "c")]


def test_long_passages_keep_every_word_and_its_line():
    words = [f"line{number}" for number in range(3, 200)]
    text = "x" * 500 + "\n\n" + "\n".join(words)
    pieces = list(passages.split(text, lambda text: len(text) <= 100))
    assert max(len(piece.text) for piece in pieces) <= 100
    assert "".join(piece.text for piece in pieces if piece.line == 1) == "x" * 500
    rest = [piece for piece in pieces if piece.line > 1]
    assert [word for piece in rest for word in piece.text.split()] == words
    assert all(piece.text.split()[0] == f"line{piece.line}" for piece in rest)
