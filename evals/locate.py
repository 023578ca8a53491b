#!/usr/bin/env python3
"""Whether `explore`, given only a real commit's message, shows the code that the commit went on to change.

    evals/locate.py CLONE... [--count N]

It takes the newest commits that change one to three existing source files, checks out each one's parent in a
scratch clone, and asks. The clones need their history, and are only read.
"""

import argparse
import json
import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from common import CODEGRAPH, environment

EXTENSION = r"\.(?:tsx?|jsx?|py|go|rs|java|php|rb|cs|cc|cpp|c|h)"
NOT_PRODUCT = re.compile(
    r"(^|/)(tests?|spec|__tests__|docs?|examples?|benchmarks?|gen|db/migrate)/|[._](test|spec|pb)\."
)
CHORE = re.compile(
    r"typo|lint|clippy|format|bump|release|revert|^(chore|docs?|style|ci|build|refactor|test)\b|comment", re.IGNORECASE
)
TRAILER = re.compile(r"\s*[\w-]+-by:|(Fixes|Closes|Ref)\b", re.IGNORECASE)


@dataclass
class Task:
    commit: str
    text: str
    files: list[str]


def git(repo: Path, *arguments: str) -> str:
    return subprocess.check_output(["git", "-C", repo, *arguments], text=True, errors="replace")


def tasks(repo: Path) -> Iterator[Task]:
    log = git(repo, "log", "-1500", "--no-merges", "--name-status", "--format=%x01%H%x02%B%x02")
    for entry in log.split("\x01")[1:]:
        commit, message, changes = entry.split("\x02")
        rows = [row.split("\t") for row in changes.strip().splitlines()]
        rows = [row for row in rows if re.search(EXTENSION + "$", row[-1]) and not NOT_PRODUCT.search(row[-1])]
        lines = [line for line in message.splitlines() if not TRAILER.match(line)]
        text = " ".join(re.sub(r"\(#\d+\)|https?://\S+", "", " ".join(lines)).split())[:400].lstrip("-")
        is_small_change = 1 <= len(rows) <= 3 and all(row[0] == "M" for row in rows)
        if is_small_change and len(text.split()) >= 6 and not CHORE.search(lines[0]):
            yield Task(commit, text, [row[1] for row in rows])


def changed_lines(repo: Path, task: Task, export: str) -> list[tuple[str, int]]:
    """For each function that the commit changes, the line of its last change."""
    symbols = [json.loads(row) for row in export.splitlines() if row.startswith('{"type":"symbol"')]
    functions = [symbol for symbol in symbols if symbol["kind"] in ("function", "method", "constructor")]
    changed: dict[tuple[str, str], int] = {}
    for path in task.files:
        diff = git(repo, "diff", "-U0", f"{task.commit}^", task.commit, "--", path)
        for line in map(int, re.findall(r"^@@ -(\d+)", diff, re.MULTILINE)):
            around = [it for it in functions if it["file"] == path and it["start"] <= line <= it["end"]]
            if around:
                changed[path, min(around, key=lambda it: it["end"] - it["start"])["name"]] = line
    return [(path, line) for (path, _), line in changed.items()]


def is_shown(repo: Path, path: str, line: int, answer: str) -> bool:
    text = (repo / path).read_text(errors="replace").split("\n")[line - 1].strip()
    return bool(re.search(rf"^{line}\t\s*{re.escape(text)}", answer, re.MULTILINE))


def score(source: Path, count: int, scratch: Path) -> None:
    repo = scratch / "repo"
    subprocess.run(["git", "clone", "-q", "--shared", "--no-checkout", source, repo], check=True)

    def ask(*arguments: str) -> str:
        command = [str(CODEGRAPH), *arguments]
        return subprocess.run(command, cwd=repo, env=environment(scratch), stdout=subprocess.PIPE, check=False).stdout.decode()

    in_first_five, shown = [], []
    for task in list(tasks(source))[:count]:
        git(repo, "checkout", "-q", "-f", f"{task.commit}^")
        answer = ask("explore", task.text)
        paths = dict.fromkeys(re.findall(rf"[\w./@$\[\]-]+{EXTENSION}\b", answer))
        cited = [path for path in paths if (repo / path).is_file()]
        in_first_five.append(set(task.files) <= set(cited[:5]))
        if changed := changed_lines(repo, task, ask("export")):
            shown.append(any(is_shown(repo, path, line, answer) for path, line in changed))
    print(
        f"{source.name}: all changed files among the first five in {sum(in_first_five)} of {len(in_first_five)}; "
        f"a changed line shown in {sum(shown)} of the {len(shown)} that change a function"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--count", type=int, default=40, help="of commits in each clone")
    options = parser.parse_args()
    for clone in options.clones:
        with tempfile.TemporaryDirectory() as scratch:
            score(clone.resolve(), options.count, Path(scratch))


if __name__ == "__main__":
    main()
