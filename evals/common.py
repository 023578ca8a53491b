"""What the runs share: pinned corpora, and running codegraph and the rival with a scratch home."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

EVALS = Path(__file__).resolve().parent
PROJECT = EVALS.parent
CODEGRAPH = Path(os.environ.get("EVALS_CODEGRAPH", PROJECT / "target" / "release" / "codegraph")).resolve()
CACHE = Path(os.environ.get("EVALS_CACHE", PROJECT / "target" / "evals"))
RIVAL = "@colbymchenry/codegraph-linux-x64"
RIVAL_VERSION = "1.6.1"

Command = list[str | Path]


def corpus(name: str) -> Path:
    """A pinned code base, laid out once. Change only a copy of it."""
    path = CACHE / "corpus" / name
    if not (path / ".git").exists():
        shutil.rmtree(path, ignore_errors=True)
        subprocess.run([EVALS / "corpus.sh", name, path], check=True, stdout=sys.stderr)
    return path


def copy_of(name: str, folder: Path) -> Path:
    shutil.copytree(corpus(name), folder, symlinks=True)
    # Git records the new inodes now, and not while it is being timed.
    subprocess.run(["git", "status"], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return folder


def environment(scratch: Path) -> dict[str, str]:
    """It leads to nothing of the user's, and switches off the rival's usage reports."""
    home = scratch / "home"
    home.mkdir(exist_ok=True)
    folders = {"HOME": home, "TMPDIR": home, "CLAUDE_CONFIG_DIR": home / ".claude", "CODEGRAPH_HOME": scratch / "state"}
    quiet = {"DO_NOT_TRACK": "1", "CODEGRAPH_TELEMETRY": "0", "CODEGRAPH_NO_UPDATE_CHECK": "1"}
    return {name: str(path) for name, path in folders.items()} | quiet | {"PATH": os.environ["PATH"], "LANG": "C.UTF-8"}


def export(root: Path, scratch: Path) -> str:
    return subprocess.check_output([CODEGRAPH, "export"], cwd=root, env=environment(scratch), encoding="utf-8")


def rival(*arguments: str) -> Command:
    """The rival's command line, in a namespace with no network. It writes into the repository, so give it a copy."""
    prefix = CACHE / "npm" / "rival"
    program = prefix / "node_modules" / RIVAL / "bin" / "codegraph"
    if not program.exists():
        install: Command = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", prefix]
        subprocess.run([*install, f"{RIVAL}@{RIVAL_VERSION}"], check=True, stdout=sys.stderr)
    return ["unshare", "--net", "--map-root-user", program, *arguments]
