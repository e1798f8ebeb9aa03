"""Times the cases on standard input in one library. A line of JSON answers each.

python runner.py wgtensor|onnx|tinygrad|torch
"""

import importlib
import json
import math
import statistics
import sys
import time
from typing import Any

from workload import Prepared, make_input

BATCHES = 5
BATCH_MILLISECONDS = 20
WARM_UP_MILLISECONDS = 300


def time_calls(prepared: Prepared) -> float:
    """The median over batches that queue many calls and wait once."""

    def time_batch(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            prepared.call()
        prepared.finish()
        return (time.perf_counter() - start) * 1000

    time_batch(1)
    calls, spent = 1, 0.0
    while spent < WARM_UP_MILLISECONDS:
        taken = time_batch(calls)
        spent += taken
        calls = math.ceil(calls * BATCH_MILLISECONDS / taken)
    return statistics.median(time_batch(calls) for _ in range(BATCHES)) / calls


def measure(library: Any, case: dict[str, Any]) -> dict[str, Any]:
    """Of the settings that the library offers, the fastest counts."""
    inputs = [make_input(index, **given) for index, given in enumerate(case["inputs"])]
    best: dict[str, Any] = {"milliseconds": math.inf}
    for prepared in library.prepare(case["program"], case["parameters"], inputs):
        milliseconds = time_calls(prepared)
        if milliseconds < best["milliseconds"]:
            samples = prepared.read().flat[case["positions"]]
            best = {"milliseconds": milliseconds, "samples": samples.astype(float).tolist()}
    return best


def main() -> None:
    library = importlib.import_module(f"on_{sys.argv[1]}")
    for line in sys.stdin:
        try:
            answer = measure(library, json.loads(line))
        except Exception as error:
            answer = {"failure": repr(error)}
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
