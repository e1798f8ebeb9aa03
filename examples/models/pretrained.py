"""Gets a model's files from a folder, or by name from Hugging Face."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from huggingface_hub import hf_hub_download
from huggingface_hub.errors import HFValidationError
from tokenizers import CompiledTokenizer, Tokenizer

import wgtensor as xp
from wgtensor import Array

Content = TypeVar("Content")


class Pretrained(NamedTuple):
    config: dict[str, Any]
    tokenizer: CompiledTokenizer
    weights: dict[str, Array]


def _locate(source: str, name: str) -> Path:
    if Path(source).is_dir():
        if not Path(source, name).is_file():
            raise FileNotFoundError(f"the folder {source} has no {name}")
        return Path(source, name)
    try:
        return Path(hf_hub_download(source, name))
    except HFValidationError as error:
        raise FileNotFoundError(f"{source} is neither a folder nor a model's name") from error
    except OSError as error:
        raise OSError(
            f"{source} is not a folder, and Hugging Face did not give its {name}: {error}"
        ) from error


def _parse(path: Path, parse: Callable[[str], Content]) -> Content:
    try:
        return parse(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise ValueError(f"{path} is damaged: {error}") from error


def load(source: str, required: Mapping[str, object]) -> Pretrained:
    """Checks the `required` settings first, so that a wrong model costs no large download."""
    config = _parse(_locate(source, "config.json"), lambda text: dict(json.loads(text)))
    for key, value in required.items():
        if config.get(key) != value:
            raise ValueError(
                f"{source} is another kind of model: it has {key} = {config.get(key)}, not {value}"
            )
    tokenizer = _parse(_locate(source, "tokenizer.json"), Tokenizer.from_str)
    # The file may ask for truncation, which would drop text in silence.
    tokenizer.truncation = tokenizer.padding = None
    weights = xp.load(_locate(source, "model.safetensors"))
    weights = {name: xp.astype(x, xp.float32, copy=False) for name, x in weights.items()}
    return Pretrained(config, tokenizer.compile(), weights)
