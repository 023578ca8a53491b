#!/usr/bin/env python3
"""How many of the symbols that answer a question `explore` names within its default budget.

    evals/answers.py [--model] [--misses] [SET...]

A set is a file of evals/questions. With --model, it also fetches the model and embeds each corpus.
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
from pathlib import Path
from statistics import mean
from typing import TypedDict

from common import CACHE, CODEGRAPH, EVALS, corpus, environment

QUESTIONS = EVALS / "questions"


class Symbol(TypedDict):
    file: str
    name: str


class Question(TypedDict):
    corpus: str
    kind: str
    question: str
    expect: list[Symbol]


def is_named(symbol: Symbol, answer: str) -> bool:
    """The answer must hold its file's path, and its name as a whole word."""
    return symbol["file"] in answer and bool(re.search(rf"(?<![\w$]){re.escape(symbol['name'])}(?![\w$])", answer))


def is_cited(symbol: Symbol, answer: str) -> bool:
    """Stricter: both on one line, or in a call path that has just named the file."""
    return any(is_named(symbol, row) for row in re.split(r"\n(?!  → \S+ :)", answer))


def codegraph(name: str, scratch: Path, *arguments: str) -> str:
    result = subprocess.run(
        [CODEGRAPH, *arguments], cwd=corpus(name), env=environment(scratch), stdout=subprocess.PIPE, check=False
    )
    if result.returncode not in (0, 1):
        raise SystemExit(f"codegraph {arguments[0]} failed on {name}")
    return result.stdout.decode()


def fetch_model() -> str:
    """In the caller's environment, which may name a mirror or a proxy."""
    variables = os.environ | {"CODEGRAPH_HOME": str(CACHE / "model")}
    return str(json.loads(subprocess.check_output([CODEGRAPH, "model", "fetch", "--json"], env=variables))["folder"])


def load(name: str) -> list[Question]:
    questions: list[Question] = json.loads((QUESTIONS / f"{name}.json").read_text("utf-8"))
    return questions


def score(title: str, questions: list[Question], scratch: Path, shows_misses: bool) -> dict[str, float]:
    answers = [(entry, codegraph(entry["corpus"], scratch, "explore", entry["question"])) for entry in questions]
    named = [mean(is_named(symbol, answer) for symbol in entry["expect"]) for entry, answer in answers]
    cited = [mean(is_cited(symbol, answer) for symbol in entry["expect"]) for entry, answer in answers]
    size = mean(len(answer) for _, answer in answers)
    print(f"{title}: {len(questions)} questions, {mean(named):.1%} named, {mean(cited):.1%} cited, {size:.0f} characters")
    for entry, answer in answers if shows_misses else []:
        if missed := [symbol["name"] for symbol in entry["expect"] if not is_named(symbol, answer)]:
            print(f"  {entry['corpus']}: {entry['question']} lacks {', '.join(missed)}")
    return {"named": mean(named), "cited": mean(cited)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", nargs="*", default=sorted(path.stem for path in QUESTIONS.glob("*.json")))
    parser.add_argument("--model", action="store_true", help="score a second time, with the model")
    parser.add_argument("--misses", action="store_true", help="list what each answer lacks")
    options = parser.parse_args()
    sets = {name: load(name) for name in options.sets}
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for name, questions in sets.items():
            score(f"{name}, keywords", questions, scratch, options.misses)
        if options.model:
            model = fetch_model()
            for name in sorted({entry["corpus"] for questions in sets.values() for entry in questions}):
                codegraph(name, scratch, "model", "fetch", "--from", model)
                codegraph(name, scratch, "index", "--embed")
            for name, questions in sets.items():
                score(f"{name}, with the model", questions, scratch, options.misses)


if __name__ == "__main__":
    main()
