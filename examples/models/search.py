"""Finds the passages of a text file that are closest in meaning to each query."""

import argparse
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import passages
import pretrained
from command_line import complain, positive, program, require_text
from minilm import MiniLM
from tqdm import tqdm

import wgtensor as xp
from wgtensor import Array

DEFAULT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MOST_TOKENS = 256  # The limit that the model's authors give
SHORTEST_ROW = 16
TOKENS_PER_BATCH = 1024


def round_up(count: int) -> int:
    """To a power of two. Each shape is traced once, so there should be few."""
    return 1 << (count - 1).bit_length()


def batches(rows: Sequence[list[int]]) -> Iterator[tuple[list[int], int]]:
    """The indices of rows that go together, and the length that they are padded to."""
    by_length = defaultdict(list)
    for index, row in enumerate(rows):
        by_length[max(round_up(len(row)), SHORTEST_ROW)].append(index)
    for length, indices in by_length.items():
        size = TOKENS_PER_BATCH // length
        for start in range(0, len(indices), size):
            yield indices[start : start + size], length


class Encoder:
    """Turns texts into unit vectors."""

    def __init__(self, source: str) -> None:
        config, self.tokenizer, weights = pretrained.load(
            source, {"architectures": ["BertModel"], "hidden_act": "gelu"}
        )
        layers, heads = config["num_hidden_layers"], config["num_attention_heads"]
        self.model = MiniLM(weights, layers, heads, config["layer_norm_eps"])
        self.width = config["hidden_size"]

    def fits(self, text: str) -> bool:
        return len(self.tokenizer.encode(text)) <= MOST_TOKENS

    def encode(self, texts: Sequence[str]) -> Array:
        rows = [encoding.ids for encoding in self.tokenizer.encode_batch(texts)]
        vectors = np.empty((len(rows), self.width), np.float32)
        with tqdm(total=len(rows), unit=" passages", delay=1, leave=False, disable=None) as bar:
            for indices, length in batches(rows):
                tokens = np.zeros((round_up(len(indices)), length), np.int32)
                mask = np.zeros(tokens.shape, bool)
                # Spare rows repeat real ones, since a row of nothing but padding has no mean.
                for place, index in enumerate(np.resize(indices, len(tokens))):
                    tokens[place, : len(rows[index])] = rows[index]
                    mask[place, : len(rows[index])] = True
                embedded = self.model.embed(xp.asarray(tokens), xp.asarray(mask))
                vectors[indices] = np.asarray(embedded)[: len(indices)]
                bar.update(len(indices))
        return xp.asarray(vectors)


class Index:
    def __init__(self, encoder: Encoder, text: str, by_line: bool) -> None:
        self.encoder = encoder
        self.passages = list(passages.split(text, encoder.fits, by_line))
        self.vectors = encoder.encode([passage.text for passage in self.passages])

    def print_best(self, query: str, count: int) -> None:
        require_text("query", query)
        if not self.encoder.fits(query):
            raise ValueError(f"the query is longer than the model's {MOST_TOKENS} tokens")
        cosines = self.vectors @ self.encoder.encode([query])[0]
        scores, indices = xp.top_k(cosines, min(count, len(self.passages)))
        for score, index in zip(scores.tolist(), indices.tolist(), strict=True):
            line, text = self.passages[index]
            print(f"{score:6.3f}  line {line}: {text}", flush=True)


def typed_queries() -> Iterator[str]:
    print("Type a query and press Enter. Ctrl-D or Ctrl-C ends.", file=sys.stderr)
    while True:
        try:
            query = input("> " if sys.stdin.isatty() else "")
        except EOFError:
            return
        if query.strip():
            yield query


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="its paragraphs are searched, or else its lines")
    parser.add_argument("queries", nargs="*", help="with none, type them one after another")
    parser.add_argument("--model", default=DEFAULT_MODEL, help="a name or a folder (%(default)s)")
    parser.add_argument("--top", type=positive, default=3, help="passages to print (%(default)s)")
    parser.add_argument("--lines", action="store_true", help="search lines, never paragraphs")
    parser.add_argument("--encoding", default="utf-8", help="of the file (%(default)s)")
    return parser.parse_intermixed_args()


@program()
def main() -> None:
    arguments = parse_arguments()
    text = passages.read_text(arguments.file, arguments.encoding)
    index = Index(Encoder(arguments.model), text, arguments.lines)
    for query in arguments.queries:
        if len(arguments.queries) > 1:
            print(f"> {query}")
        index.print_best(query, arguments.top)
    if not arguments.queries:
        for query in typed_queries():
            try:
                index.print_best(query, arguments.top)
            except ValueError as error:
                complain(error)  # One bad query should not cost the index.


if __name__ == "__main__":
    main()
