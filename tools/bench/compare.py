"""Runs one suite of `wgtensor bench` on wgtensor's interfaces and on each peer that is installed.

It adds their times to FOLDER/SUITE.json, from which publish.py writes the tables.
"""

import argparse
import json
import os
import subprocess
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from libraries import Library, libraries

Json = dict[str, Any]

# Peers may sum halves in half precision, and long vectors in one running sum.
HALF_TOLERANCE = 5e-2
TOLERANCE = 2e-3


def run_command(library: Library, options: list[str]) -> Json:
    command = [*library.command, "--json", *options]
    environment = os.environ | library.environment
    output = subprocess.run(command, env=environment, stdout=subprocess.PIPE).stdout
    if not output:
        raise SystemExit(f"{library.name} gave no times")
    report: Json = json.loads(output)
    return report


def ask(library: Library, cases: list[Json], patience: float) -> Iterator[Json]:
    """Gives an answer for each case, until the runner ends or takes too long over one."""
    with subprocess.Popen(
        library.command,
        env=os.environ | library.environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as runner:
        assert runner.stdin and runner.stdout
        for index, case in enumerate(cases):
            print(json.dumps(case), file=runner.stdin, flush=True)
            timer = threading.Timer(patience * (3 if index == 0 else 1), runner.kill)
            timer.start()
            line = next((line for line in runner.stdout if line.startswith("{")), None)
            has_timed_out = timer.finished.is_set() or not timer.is_alive()
            timer.cancel()
            if line is None:
                yield {"failure": "too slow to time" if has_timed_out else "it crashed"}
                return
            yield json.loads(line)
        runner.kill()


def answers(library: Library, cases: list[Json], patience: float) -> list[Json]:
    found: list[Json] = []
    while len(found) < len(cases):
        found += list(ask(library, cases[len(found) :], patience))
    return found


def judged(case: Json, answer: Json) -> float | str:
    """The milliseconds if the result is right, and otherwise what happened."""
    if "failure" in answer:
        return str(answer["failure"])[:200]
    is_half = case["inputs"][0]["dtype"].endswith("float16")
    allowed = (HALF_TOLERANCE if is_half else TOLERANCE) * max(map(abs, case["samples"]))
    for found, expected in zip(answer["samples"], case["samples"], strict=True):
        if found is None or not abs(found - expected) <= allowed:
            return "wrong"
    return float(answer["milliseconds"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--suite", default="table")
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--libraries", nargs="+", help="without C++, adds to the last run")
    parser.add_argument("--patience", type=float, default=60, help="seconds for one case")
    arguments, options = parser.parse_known_args()
    options += ["--suite", arguments.suite]

    first, *others = libraries(arguments.build.resolve())
    path = arguments.folder / f"{arguments.suite}.json"
    if arguments.libraries is None or first.name in arguments.libraries:
        results = run_command(first, options)
        for case in results["cases"]:
            if not case["correct"]:
                raise SystemExit(f"{case['name']}: {case['failure']}")
            case["times"] = {first.name: case["milliseconds"]}
    else:
        results = json.loads(path.read_text())

    cases = results["cases"]
    for library in others:
        if not library.is_installed() or library.name not in (
            arguments.libraries or [library.name]
        ):
            continue
        print(f"{arguments.suite}: {library.name}", flush=True)
        if library.is_wgtensor_command:
            seed = [] if "--seed" in options else ["--seed", str(results["seed"])]
            found = run_command(library, [*options, *seed])["cases"]
            for case, answer in zip(cases, found, strict=True):
                case["dawn_target"] = answer.get("target")
        else:
            # The first case is the copy, which only sets the floor.
            found = [{"failure": "not run"}, *answers(library, cases[1:], arguments.patience)]
        for case, answer in zip(cases, found, strict=True):
            case["times"][library.name] = judged(case, answer)
    arguments.folder.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(results))


if __name__ == "__main__":
    main()
