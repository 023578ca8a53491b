#!/usr/bin/env python3
"""Time indexing and queries on a corpus, against `git status` and the rival in the same run. Linux only."""

import argparse
import contextlib
import itertools
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from common import CODEGRAPH, Command, copy_of, corpus, environment, rival

MB = 2**20
COLD_RUNS = 3
QUERY_RUNS = 21


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    peak_mb: float


def run(command: Command, root: Path, scratch: Path) -> Cost:
    env = environment(scratch)
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=root, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


def megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / MB


def copies_of(name: str, count: int, root: Path, scratch: Path) -> Path:
    """Each copy's files differ by a last line, or their facts would be shared."""
    for number in range(count):
        copy = shutil.copytree(corpus(name), root / f"copy{number}", ignore=shutil.ignore_patterns(".git"))
        for path in Path(copy).rglob("*"):
            if path.suffix in (".ts", ".tsx", ".js", ".py") and path.is_file():
                with path.open("a") as source:
                    source.write(f"\n{'#' if path.suffix == '.py' else '//'} copy {number}\n")
    commit: Command = ["git", "-c", "user.name=evals", "-c", "user.email=evals@example.invalid", "-c", "gc.auto=0"]
    steps: list[Command] = [["git", "init", "-q"], ["git", "add", "--all"], [*commit, "commit", "-qm", "copies"]]
    for step in steps:
        run(step, root, scratch)
    return root


def cold_index(root: Path, scratch: Path) -> Cost:
    shutil.rmtree(scratch / "state", ignore_errors=True)
    return run([CODEGRAPH, "index"], root, scratch)


def serial_share(root: Path, scratch: Path) -> float:
    """The share of a cold index's time in which only one of its threads was running or ready to."""
    shutil.rmtree(scratch / "state", ignore_errors=True)
    running = []
    command: Command = [CODEGRAPH, "index"]
    with subprocess.Popen(command, cwd=root, env=environment(scratch), stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            # A thread may end while it is being looked at.
            with contextlib.suppress(OSError):
                threads = Path(f"/proc/{process.pid}/task").glob("*/stat")
                running.append(sum(thread.read_text().rpartition(") ")[2][0] == "R" for thread in threads))
            time.sleep(0.005)
    return sum(count <= 1 for count in running) / len(running)


def against_git(what: str, query: Callable[[], Cost], root: Path, scratch: Path) -> None:
    """The two take turns, so that a busy machine slows them alike."""
    turns = [(query().seconds, run(["git", "status"], root, scratch).seconds) for _ in range(QUERY_RUNS)]
    ours, git = (statistics.median(column) for column in zip(*turns, strict=True))
    print(f"query {what}: {ours * 1000:.0f} ms, {ours / git:.1f} times `git status` ({git * 1000:.0f} ms)")


def time_queries(root: Path, scratch: Path, edited: str) -> None:
    file, numbers = next(root.rglob(edited), None), itertools.count()
    if file is None:
        raise SystemExit(f"No file of this corpus ends in {edited}. Name a TypeScript file with --edit.")

    def add_and_find(target: Path | None) -> Cost:
        name = f"addedLater{next(numbers)}"
        with (target or file.with_stem(name)).open("a") as source:
            source.write(f"export function {name}() {{}}\n")
        # A stale index would find nothing, and fail.
        return run([CODEGRAPH, "find", name], root, scratch)

    against_git("after a one-file edit", lambda: add_and_find(file), root, scratch)
    against_git("after a new source file", lambda: add_and_find(None), root, scratch)
    against_git("with nothing changed", lambda: run([CODEGRAPH, "find", "addedLater0"], root, scratch), root, scratch)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", default="large")
    parser.add_argument("--edit", default="operators/map.ts", help="how the path of the TypeScript file to edit ends")
    parser.add_argument("--copies", type=int, default=1, help="index this many copies of the corpus as one repository")
    parser.add_argument("--rival", action="store_true", help="time the rival's cold index too")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch, name = Path(folder), arguments.corpus
        root = scratch / "ours"
        root = copy_of(name, root) if arguments.copies == 1 else copies_of(name, arguments.copies, root, scratch)
        ours = min(cold_index(root, scratch) for _ in range(COLD_RUNS))
        print(f"cold: {ours.seconds:.2f} s, peak {ours.peak_mb:.0f} MB, {megabytes(scratch / 'state'):.0f} MB on disk")
        print(f"on one thread: {serial_share(root, scratch):.0%} of the time")
        time_queries(root, scratch, arguments.edit)
        if arguments.rival:
            copy = copy_of(name, scratch / "theirs")
            theirs, size = run(rival("init"), copy, scratch), megabytes(copy / ".codegraph")
            print(f"the rival: {theirs.seconds:.1f} s, peak {theirs.peak_mb:.0f} MB, {size:.0f} MB on disk")
            print(f"the rival takes {theirs.seconds / ours.seconds:.1f} times as long")


if __name__ == "__main__":
    main()
