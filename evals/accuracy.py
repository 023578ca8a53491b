#!/usr/bin/env python3
"""Score imports and calls against the TypeScript checker, jedi or javac, and print the table of docs/accuracy.md."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import score
from common import CACHE, EVALS, Command, copy_of, corpus, environment, export, rival

CORPORA = ["rxjs", "zod", "trpc", "tldraw", "effect", "django"]
# Tests would be most of zod's calls.
LEFT_OUT = {"zod": "/(tests|benchmarks)/"}


def oracle(root: Path) -> Command:
    if (root / "tsconfig.json").exists():
        return ["node", EVALS / "truth" / "typescript.mjs", root]
    if any(root.rglob("*.java")):
        return ["java", EVALS / "truth" / "java.java", root]
    return [sys.executable, EVALS / "truth" / "python.py", root]


def truth(name: str) -> Path:
    path = CACHE / "truth" / f"{name}.jsonl"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(subprocess.check_output(oracle(corpus(name))))
    return path


def rival_export(name: str, scratch: Path) -> str:
    root = copy_of(name, scratch / "copy")
    subprocess.run(rival("init"), cwd=root, env=environment(scratch), check=True, stdout=subprocess.DEVNULL)
    return subprocess.check_output([sys.executable, EVALS / "rival_export.py", root], encoding="utf-8")


def scores(name: str, graph: str, tier: str, scratch: Path) -> dict[str, score.Record]:
    """The precision and recall of the imports and of the calls."""
    path = scratch / "graph.jsonl"
    path.write_text(graph, "utf-8")
    result = score.score(score.load(truth(name)), score.load(path), LEFT_OUT.get(name), 0)
    return {"imports": result["imports"], "calls": result[tier]["all"]}


def cells(name: str, graph: str, tier: str, scratch: Path) -> list[str]:
    return [f"{part['precision']:.1%} / {part['recall']:.1%}" for part in scores(name, graph, tier, scratch).values()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=CORPORA)
    parser.add_argument("--rival", action="store_true", help="score the rival too, with every edge that it shows")
    arguments = parser.parse_args()
    for name in arguments.corpora:
        with tempfile.TemporaryDirectory() as folder:
            scratch = Path(folder)
            row = [name, *cells(name, export(corpus(name), scratch), "confident", scratch)]
            if arguments.rival:
                row += cells(name, rival_export(name, scratch), "with_guesses", scratch)
        print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
