#!/usr/bin/env python3
"""How many of the symbols that answer a question `explore` names, and shows whole, within its default budget.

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
LONGEST_WHOLE = 80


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


def has_source(lines: list[tuple[int, str]], answer: str) -> bool:
    """The answer must hold each line that is not blank, numbered. Of a long symbol, ten will do."""
    numbered = {(int(number), text.strip()) for number, text in re.findall(r"^(\d+)\t(.*)$", answer, re.MULTILINE)}
    held = [(number, text.strip()) in numbered for number, text in lines if text.strip()]
    return all(held) if len(held) <= LONGEST_WHOLE else sum(held) >= 10


def is_shown(name: str, symbol: Symbol, answer: str, scratch: Path) -> bool:
    found = json.loads(codegraph(name, scratch, "outline", symbol["file"], "--json"))["symbols"]
    lines = list(enumerate((corpus(name) / symbol["file"]).read_text("utf-8", "replace").split("\n"), 1))
    namesakes = [it for it in found if it["name"].rpartition(".")[2] == symbol["name"]]
    return any(has_source(lines[it["start"] - 1 : it["end"]], answer) for it in namesakes)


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
    shown = [
        mean(is_shown(entry["corpus"], symbol, answer, scratch) for symbol in entry["expect"])
        for entry, answer in answers
    ]
    size = mean(len(answer) for _, answer in answers)
    print(f"{title}: {len(questions)} questions, {mean(named):.1%} named, {mean(shown):.1%} shown, {size:.0f} characters")
    for entry, answer in answers if shows_misses else []:
        if missed := [symbol["name"] for symbol in entry["expect"] if not is_named(symbol, answer)]:
            print(f"  {entry['corpus']}: {entry['question']} lacks {', '.join(missed)}")
    return {"named": mean(named), "shown": mean(shown)}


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
