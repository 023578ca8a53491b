#!/usr/bin/env python3
"""Print the calls of a Dart tree, as the SDK's analysis server resolves them. See docs/accuracy.md.

    dart.py DIR

`dart` must be on the PATH. Packages are found through the nearest .dart_tool/package_config.json. A call that the server cannot
resolve is no site. A constructor also accepts its class.
"""

import itertools
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Record = dict[str, Any]

OPENS_ARGUMENTS = re.compile(r"(<[\w\s,.<>?]*>)?\(")
TYPES = {"CLASS", "ENUM", "EXTENSION_TYPE", "CONSTRUCTOR", "TYPE_ALIAS"}
MEMBERS = {"FUNCTION", "METHOD", "FIELD", "GETTER", "TOP_LEVEL_VARIABLE"}


class Server:
    def __init__(self) -> None:
        command = ["dart", "--suppress-analytics", "language-server", "--protocol=analyzer"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
        self.ids = itertools.count()

    def ask(self, method: str, **parameters: object) -> Record:
        assert self.process.stdin and self.process.stdout
        number = str(next(self.ids))
        print(json.dumps({"id": number, "method": method, "params": parameters}), file=self.process.stdin, flush=True)
        for line in self.process.stdout:
            if (reply := json.loads(line)).get("id") == number:
                if "error" in reply:
                    raise SystemExit(f"{method}: {reply['error']['message']}")
                return dict(reply.get("result") or {})
        raise SystemExit("the analysis server ended early")


def text_of(path: Path) -> str:
    """With two characters for each that UTF-16 gives two units, since the server counts in those."""
    return re.sub("[\U00010000-\U0010ffff]", "??", path.read_bytes().decode("utf-8-sig"))


def targets_of(root: Path, path: Path, target: Record, name: str) -> list[Record]:
    if not (path.is_relative_to(root) and path.is_file()) or target["kind"] not in TYPES | MEMBERS:
        return []
    lines = text_of(path).split("\n")
    line, file = target["startLine"], str(path.relative_to(root))
    # The server calls a local function a function too, and only a top-level one starts its line.
    if target["kind"] == "FUNCTION" and lines[line - 1].startswith(" "):
        return []
    if target["kind"] in TYPES and name.lstrip("_$")[:1].isupper():
        return [{"file": file, "name": name, "start": 1, "end": len(lines), "kind": "class"}]
    return [{"file": file, "name": name, "start": line, "end": line, "kind": "function"}]


def sites(server: Server, root: Path, path: Path) -> Iterator[Record]:
    text = text_of(path)
    found = server.ask("analysis.getNavigation", file=str(path), offset=0, length=len(text))
    for region in found["regions"]:
        start, end = region["offset"], region["offset"] + region["length"]
        name, target = text[start:end], found["targets"][region["targets"][0]]
        declarer = Path(found["files"][target["fileIndex"]])
        before = text[text.rfind("\n", 0, start) + 1 : start]
        line = text.count("\n", 0, start) + 1
        is_declaration = declarer == path and target["startLine"] == line and start <= target["offset"] <= end + 1
        is_other = re.search(r"(@|\bcase |\bfactory |//.*)[\w.]*$", before) or name in ("this", "super")
        if not OPENS_ARGUMENTS.match(text, end) or not name.isidentifier() or is_declaration or is_other:
            continue
        form = "new" if target["kind"] in TYPES else "member" if before.endswith(".") else "plain"
        place = {"file": str(path.relative_to(root)), "line": line, "exprLine": line}
        yield {"type": "call", **place, "name": name, "form": form, "targets": targets_of(root, declarer, target, name)}


def main() -> None:
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    root, server = Path(sys.argv[1]).resolve(), Server()
    server.ask("analysis.setAnalysisRoots", included=[str(root)], excluded=[])
    for path in sorted(root.rglob("*.dart")):
        for record in [{"type": "file", "path": str(path.relative_to(root))}, *sites(server, root, path)]:
            print(json.dumps(record))
    server.ask("server.shutdown")


if __name__ == "__main__":
    main()
