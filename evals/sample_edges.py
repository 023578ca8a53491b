#!/usr/bin/env python3
"""Draw cross-file edges of a corpus at random, with both lines of source, and count the calls that are resolved."""

import argparse
import json
import random
import re
import tempfile
from collections import Counter
from pathlib import Path

from common import corpus, export


def quote(root: Path, file: str, line: int) -> str:
    text = (root / file).read_text("utf-8", "replace").split("\n")[line - 1]
    return f"{file}:{line}  {text.strip()[:130]}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="a name from corpus.sh, or a folder such as ./shop")
    parser.add_argument("--ending", default="", help="only edges from the files whose name ends in this")
    parser.add_argument("--skip", metavar="REGEX", help="leave out the edges from matching files")
    parser.add_argument("--no-imports", action="store_true", help="leave out the names in import statements")
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    root = Path(arguments.corpus) if "/" in arguments.corpus else corpus(arguments.corpus)
    with tempfile.TemporaryDirectory() as scratch:
        records = [json.loads(line) for line in export(root, Path(scratch)).split("\n") if line]
    linked = [it for it in records if it["type"] in ("call", "edge") and it["to"] and it["confidence"] != "guess"]
    crossing = [edge for edge in linked if edge["to"]["file"] != edge["file"]]
    crossing = [edge for edge in crossing if edge["file"].endswith(arguments.ending)]
    crossing = [edge for edge in crossing if not (arguments.skip and re.search(arguments.skip, edge["file"]))]
    crossing = [edge for edge in crossing if not (arguments.no_imports and edge.get("kind") == "import")]
    for edge in random.Random(arguments.seed).sample(crossing, min(arguments.count, len(crossing))):
        print(f"{edge.get('kind', 'call')} {edge['name']}: {quote(root, edge['file'], edge['line'])}")
        print(f"    -> {quote(root, edge['to']['file'], edge['to']['line'])}")
    calls = Counter(
        "unresolved" if call["confidence"] == "guess" else "linked" if call["to"] else "outside"
        for call in records
        if call["type"] == "call"
    )
    shares = ", ".join(f"{calls[fate] / calls.total():.0%} {fate}" for fate in ("linked", "outside", "unresolved"))
    print(f"{len(crossing)} cross-file edges; {calls.total()} calls: {shares}")


if __name__ == "__main__":
    main()
