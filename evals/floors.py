#!/usr/bin/env python3
"""Score the graph and `explore` on a few small code bases, and fail on any figure under floors.json."""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import accuracy
import answers
from common import EVALS, corpus, export


class Figure(NamedTuple):
    title: str
    # None when nothing was judged, which is a failure too.
    measured: float | None
    floor: float

    @property
    def holds(self) -> bool:
        return self.measured is not None and self.measured >= self.floor


def graph_figures(floors: dict[str, dict[str, dict[str, float]]], scratch: Path) -> Iterator[Figure]:
    for name, by_edge in floors.items():
        scores = accuracy.scores(name, export(corpus(name), scratch), "confident", scratch)
        for edge, by_measure in by_edge.items():
            for measure, floor in by_measure.items():
                yield Figure(f"{name}, {measure} of {edge}", scores[edge][measure], floor)


def explore_figures(floors: dict[str, dict[str, float]], scratch: Path) -> Iterator[Figure]:
    for name, by_measure in floors.items():
        scores = answers.score(f"{name}, keywords", answers.load(name), scratch, shows_misses=False)
        for measure, floor in by_measure.items():
            yield Figure(f"explore on {name}, {measure}", scores[measure], floor)


def main() -> None:
    floors = json.loads((EVALS / "floors.json").read_text("utf-8"))
    with tempfile.TemporaryDirectory() as folder:
        figures = [*graph_figures(floors["graph"], Path(folder)), *explore_figures(floors["explore"], Path(folder))]
    for figure in figures:
        measured = "nothing judged" if figure.measured is None else f"{figure.measured:.2%}"
        print("ok  " if figure.holds else "FAIL", f"{figure.title}: {measured}, floor {figure.floor:.1%}")
    if not all(figure.holds for figure in figures):
        sys.exit("A figure dropped. `evals/score.py --misses` and `evals/answers.py --misses` list the faults.")


if __name__ == "__main__":
    main()
