#!/usr/bin/env python3
"""Print the calls of one Swift module, from the syntax tree that the compiler dumps. See docs/accuracy.md.

    swiftc -frontend -dump-ast -module-name NAME $(find DIR -name '*.swift' -printf '-primary-file %p ') 2>&1 | swift.py DIR

DIR must be absolute. An initialiser also accepts its type. Operators, subscripts and calls of a property are not sites.
"""

import json
import re
import sys
from functools import cache
from pathlib import Path
from typing import Any

Record = dict[str, Any]

APPLIED = re.compile(
    r'\((?:declref|other_constructor_ref)_expr .*?location=(?P<file>/[^:]+):(?P<line>\d+):(?P<column>\d+) .*?'
    r'decl="(?P<decl>[^"]*)"(?: function_ref=(?:single|double)|\))'
)
DECLARATION = re.compile(r"(?P<name>[^@]*)@(?P<file>/[^:]+):(?P<line>\d+):\d+")
CALLED = re.compile(r"`?([A-Za-z_]\w*)`?\s*[(<{]")


@cache
def lines_of(file: str) -> list[bytes]:
    return Path(file).read_bytes().split(b"\n")


def declared(root: Path, declaration: str) -> tuple[list[Record], bool]:
    """Where a function or a variable is declared in the tree, and whether that is inside a function."""
    found = DECLARATION.match(declaration)
    if not found or not Path(found["file"]).is_relative_to(root):
        return [], False
    *owners, last = found["name"].partition(".(file).")[2].split(".")
    line, file = int(found["line"]), str(Path(found["file"]).relative_to(root))
    is_local = any(re.search(r"[() <]", owner.removesuffix(" extension")) for owner in owners)
    return [{"file": file, "name": last.partition("(")[0], "start": line, "end": line, "kind": "function"}], is_local


def constructed(declaration: str, written: str) -> str | None:
    """The name of the type, if this is an initialiser."""
    found = re.search(r"(\w+)(?: extension)?\.init\b", declaration.partition("@")[0])
    return (found[1] if written in ("init", "Self") else written) if found else None


def types_in(root: Path, files: list[Path]) -> dict[str, list[Record]]:
    """Where a type of each name is declared, since its initialiser may stand in an extension elsewhere."""
    types: dict[str, list[Record]] = {}
    for path in files:
        for number, line in enumerate(lines_of(str(path)), 1):
            for name in re.findall(r"\b(?:class|struct|enum|actor|typealias) (\w+)", line.decode("utf-8", "replace")):
                place = {"file": str(path.relative_to(root)), "start": number, "end": number}
                types.setdefault(name, []).append(place | {"name": name, "kind": "class"})
    return types


def main() -> None:
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    root = Path(sys.argv[1])
    files, applied = [], {}
    for row in sys.stdin:
        if source := re.search(r'\(source_file "([^"]+)"', row):
            files.append(Path(source[1]))
        # The conversions that the compiler adds share the place of the call that is written.
        elif (found := APPLIED.search(row)) and (" implicit " not in row or ".init" in found["decl"]):
            applied[found["file"], int(found["line"]), int(found["column"])] = found["decl"]
    types = types_in(root, files)
    for path in files:
        print(json.dumps({"type": "file", "path": str(path.relative_to(root))}))
    for (file, line, column), declaration in sorted(applied.items()):
        if not Path(file).is_relative_to(root):
            continue
        text = lines_of(file)[line - 1]
        if not (called := CALLED.match(text[column - 1 :].decode("utf-8", "replace"))):
            continue
        targets, is_local = declared(root, declaration)
        owner = constructed(declaration, called[1])
        if owner and (targets or ".(file)." in declaration and owner in types):
            targets += types.get(owner, [])
        form = "new" if owner else "member" if text[: column - 1].endswith(b".") else "plain"
        place = {"file": str(Path(file).relative_to(root)), "line": line, "exprLine": line}
        ends = {"targets": [], "neutral": targets} if is_local else {"targets": targets}
        print(json.dumps({"type": "call", **place, "name": called[1], "form": form, **ends}))


if __name__ == "__main__":
    main()
