"""Writes the times in FOLDER into the marked places of a page, and the chart beside it."""

import argparse
import json
import re
import statistics
from collections.abc import Callable
from pathlib import Path
from typing import Any

from chart import draw_chart
from libraries import libraries

Json = dict[str, Any]
Rows = list[list[str]]

ROLES = {library.name: library.role for library in libraries(Path())}
OURS, PEERS = ([name for name in ROLES if ROLES[name] == role] for role in ("ours", "peer"))
RATED = ["C++", "C++ on Dawn"]


def figure(number: float) -> str:
    return f"{number:.3f}" if number < 1 else f"{number:.3g}" if number < 1000 else f"{number:.0f}"


def time_of(case: Json, library: str) -> str:
    time = case["times"].get(library, "")
    if isinstance(time, float):
        return figure(time)
    return {"": "", "wrong": "wrong", "too slow to time": "slow"}.get(time, "-")


def best_peer(case: Json) -> tuple[float, str] | None:
    times = [(case["times"].get(name), name) for name in PEERS]
    return min(((time, name) for time, name in times if isinstance(time, float)), default=None)


def speedups(cases: list[Json], library: str) -> dict[str, float]:
    return {
        case["name"]: peer[0] / case["times"][library]
        for case in cases
        if (peer := best_peer(case)) and isinstance(case["times"].get(library), float)
    }


def markdown(head: list[str], rows: Rows, text_columns: int = 1) -> str:
    rule = ["---"] * text_columns + ["--:"] * (len(head) - text_columns)
    return "\n".join("| " + " | ".join(row).replace("*", "·") + " |" for row in [head, rule, *rows])


def interfaces(cases: list[Json]) -> str:
    def target(case: Json) -> str:
        usual, on_dawn = case.get("target"), case.get("dawn_target")
        with_matrices = [f"{on_dawn} on Dawn"] if on_dawn not in (usual, None) else []
        return "; ".join(([f"{usual:g}"] if usual else []) + with_matrices)

    rows = [[c["name"], c["shape"], target(c), *(time_of(c, name) for name in OURS)] for c in cases]
    return markdown(["Case", "Shape", "Target", *OURS], rows, 2)


def peers(cases: list[Json]) -> str:
    others, ratios = [*PEERS, "CUDA"], [speedups(cases, name) for name in RATED]
    rows = [
        [case["name"], *(time_of(case, name) for name in others)]
        + [f"{ratio[case['name']]:.2f}" if case["name"] in ratio else "" for ratio in ratios]
        for case in cases[1:]
    ]
    means = [
        f"{statistics.geometric_mean(ratio.values()):.2f}" if ratio else "" for ratio in ratios
    ]
    rows.append(["Geometric mean", *[""] * len(others), *means])
    return markdown(["Case", *others, *(f"{name}, times as fast" for name in RATED)], rows)


def sweep(cases: list[Json]) -> str:
    def gap(case: Json) -> float:
        """To a copy of its bytes, or for a product to CUDA."""
        if not case["flops"]:
            return float(1 / case["share_of_copy"])
        cuda = case["times"].get("CUDA")
        return float(case["milliseconds"] / cuda) if isinstance(cuda, float) else 0

    def row(case: Json) -> list[str]:
        peer = best_peer(case)
        distance = f"{gap(case):.2f} {'CUDA' if case['flops'] else 'copies'}" if gap(case) else ""
        times = [time_of(case, name) for name in [*RATED, "CUDA"]]
        return [
            case["name"],
            case["shape"],
            distance,
            *times,
            f"{figure(peer[0])} {peer[1]}" if peer else "",
        ]

    rows = [row(case) for case in sorted(cases[1:], key=gap, reverse=True)]
    return markdown(["Case", "Shape", "Gap", *RATED, "CUDA", "Best peer"], rows, 2)


def scaling(cases: list[Json]) -> str:
    rows = [
        [
            once["name"],
            once["shape"],
            time_of(once, "C++"),
            f"{tenfold['milliseconds'] / once['milliseconds']:.1f}",
            f"{tenfold['scratch_bytes'] / tenfold['bytes']:.1%}",
        ]
        for once, tenfold in zip(cases[1::2], cases[2::2], strict=True)
    ]
    return markdown(["Case", "Shape", "ms", "Tenfold work takes", "Scratch"], rows, 2)


def huge(cases: list[Json]) -> str:
    def rate(case: Json) -> float:
        return float((case["flops"] or case["bytes"]) / case["milliseconds"])

    rows = [
        [usual["name"], large["shape"], time_of(large, "C++"), f"{rate(large) / rate(usual):.0%}"]
        for usual, large in zip(cases[1::2], cases[2::2], strict=True)
    ]
    return markdown(["Case", "Shape", "ms", "Of its rate at 256 MiB"], rows, 2)


def features(cases: list[Json]) -> str:
    rows = [[case["name"], case["shape"], time_of(case, "C++")] for case in cases[1:]]
    return markdown(["Case", "Shape", "ms"], rows, 2)


def machine(results: Json) -> str:
    device = results["device"]
    return f"Measured on {device['name']} ({device['backend']}, driver {device['driver']})."


TABLES: dict[str, list[Callable[[list[Json]], str]]] = {
    "table": [interfaces, peers],
    "sweep": [sweep],
    "scaling": [scaling],
    "huge": [huge],
    "features": [features],
}


def replace_part(page: str, name: str, text: str) -> str:
    return re.sub(
        f"(<!-- {name} -->).*?(<!-- end -->)",
        lambda marks: f"{marks[1]}\n{text}\n{marks[2]}",
        page,
        flags=re.DOTALL,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("page", type=Path)
    arguments = parser.parse_args()
    page = arguments.page.read_text()
    for suite, tables in TABLES.items():
        path = arguments.folder / f"{suite}.json"
        if not path.exists():
            continue
        results = json.loads(path.read_text())
        for table in tables:
            page = replace_part(page, table.__name__, table(results["cases"]))
        if suite == "sweep":
            page = replace_part(page, "seed", f"These shapes are those of seed {results['seed']}.")
        if suite == "table":
            page = replace_part(page, "machine", machine(results))
            series = {name: speedups(results["cases"], name) for name in RATED}
            draw_chart(series, arguments.page.with_suffix(".svg"))
    arguments.page.write_text(page)


if __name__ == "__main__":
    main()
