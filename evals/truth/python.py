#!/usr/bin/env python3
"""Print the imports and calls of a Python tree, as jedi resolves them. See docs/accuracy.md."""

import argparse
import ast
import json
import random
import sysconfig
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jedi  # type: ignore[import-untyped]
from jedi.api.classes import Name  # type: ignore[import-untyped]
from jedi.inference.gradual import typeshed  # type: ignore[import-untyped]

# Two things would make jedi a false witness: its bundled Django stubs, which shadow a Django
# checkout, and its habit of guessing a parameter's type from a few of the callers.
typeshed.DJANGO_INIT_PATH = Path("no-django-stubs.pyi")
jedi.settings.dynamic_params = False

Record = dict[str, Any]
Function = ast.FunctionDef | ast.AsyncFunctionDef
Named = ast.Name | ast.Attribute


@dataclass(frozen=True)
class Decl:
    file: str
    name: str
    node: ast.stmt | ast.arg
    parent: ast.AST  # the nearest function, class or module
    local: bool

    def record(self) -> Record:
        start = min(n.lineno for n in [self.node, *getattr(self.node, "decorator_list", [])])
        kind = "function" if isinstance(self.node, Function) else "value"
        kind = "class" if isinstance(self.node, ast.ClassDef) else kind
        return {"file": self.file, "name": self.name, "start": start, "end": self.node.end_lineno, "kind": kind}


def written(node: Named) -> str:
    return node.id if isinstance(node, ast.Name) else node.attr


def declarations(file: str, node: ast.AST, scope: ast.AST, stmt: Any = None) -> Iterator[tuple[int, Decl]]:
    """Yield every binding under `node` with the line of its name."""
    local = isinstance(scope, Function | ast.Lambda)
    for child in ast.iter_child_nodes(node):
        if isinstance(child, Function | ast.ClassDef):
            yield child.lineno, Decl(file, child.name, child, scope, local)
        elif isinstance(child, ast.arg):
            yield child.lineno, Decl(file, child.arg, child, scope, True)
        elif isinstance(child, Named) and isinstance(child.ctx, ast.Store):
            yield child.lineno, Decl(file, written(child), stmt, scope, local and isinstance(child, ast.Name))
        inner = child if isinstance(child, Function | ast.Lambda | ast.ClassDef) else scope
        yield from declarations(file, child, inner, child if isinstance(child, ast.stmt) else stmt)


class Repo:
    def __init__(self, root: Path) -> None:
        self.root = root
        paths = (p.relative_to(root) for p in sorted(root.rglob("*.py")))
        self.lines = {
            p.as_posix(): (root / p).read_bytes().splitlines()
            for p in paths
            if not any(part.startswith(".") for part in p.parts)
        }
        self.trees = {file: ast.parse(b"\n".join(lines), file) for file, lines in self.lines.items()}
        self.decls = {(f, d.name, line): d for f, t in self.trees.items() for line, d in declarations(f, t, t)}
        self.project = jedi.Project(root, sys_path=[str(root), sysconfig.get_path("stdlib")], smart_sys_path=False)
        self.script: tuple[str, jedi.Script] | None = None
        self.members: dict[ast.AST, list[Decl]] = {}
        self.subclasses: dict[ast.AST, list[ast.ClassDef]] = {}
        self.bases: dict[ast.AST, list[ast.AST]] = {}  # a base from outside the corpus stays an expression
        self.stand_ins: dict[ast.AST, type] = {}
        for decl in self.decls.values():
            self.members.setdefault(decl.parent, []).append(decl)
            if isinstance(decl.node, ast.ClassDef):
                for base in decl.node.bases:
                    found = [d.node for d in self.inside(self.ask("goto", decl.file, base)) if d is not decl]
                    parent = found[0] if found and isinstance(found[0], ast.ClassDef) else base
                    self.bases.setdefault(decl.node, []).append(parent)
                    self.subclasses.setdefault(parent, []).append(decl.node)

    def ask(self, verb: str, file: str, node: ast.expr | ast.alias) -> list[Name]:
        """Run jedi's `goto` or `infer` on the last name in `node`."""
        if not isinstance(node, Named | ast.alias) or not node.end_lineno:
            return []
        if not self.script or self.script[0] != file:
            environment = jedi.InterpreterEnvironment()
            self.script = file, jedi.Script(path=self.root / file, project=self.project, environment=environment)
        at = node.end_lineno, len(self.lines[file][node.end_lineno - 1][: node.end_col_offset].decode())
        try:
            return list(self.script[1].goto(*at, follow_imports=True) if verb == "goto" else self.script[1].infer(*at))
        except Exception:  # noqa: BLE001 - jedi crashes on a few inputs; those sites become unknown
            self.script = None
            return []

    def path(self, name: Name) -> str | None:
        path = name.module_path
        return path.relative_to(self.root).as_posix() if path and path.is_relative_to(self.root) else None

    def inside(self, names: list[Name]) -> list[Decl]:
        keys = sorted({(self.path(n) or "", n.name, n.line or 0) for n in names})
        return [self.decls[key] for key in keys if key in self.decls]

    def module(self, dotted: str) -> str | None:
        stem = dotted.replace(".", "/")
        return next((p for p in (f"{stem}/__init__.py".lstrip("/"), f"{stem}.py") if p in self.trees), None)

    def imported(self, file: str) -> Iterator[tuple[ast.alias, str | None, str | None]]:
        """Yield (name imported, module it comes from, package merely passed through)."""
        for node in ast.walk(self.trees[file]):
            if isinstance(node, ast.Import):
                for alias in node.names:
                    yield alias, self.module(alias.name), None
            elif isinstance(node, ast.ImportFrom):
                package = file.split("/")[: -node.level] if node.level else []
                parts = [*package, *filter(None, [node.module])]
                for alias in node.names:
                    base, sub = self.module(".".join(parts)), self.module(".".join([*parts, alias.name]))
                    yield alias, sub or base, base if sub else None

    def stand_in(self, cls: ast.AST) -> type:
        """An empty class with the same ancestry, so that Python works out the lookup order."""
        if cls not in self.stand_ins:
            self.stand_ins[cls] = type("", tuple(map(self.stand_in, self.bases.get(cls, []))), {"node": cls})
        return self.stand_ins[cls]

    def inherited(self, cls: ast.ClassDef, callee: ast.Attribute) -> list[Decl]:
        """Resolve `self.f` and `super().f`: jedi searches depth first, and only the first base for `super`."""
        skip = {"self": 0, "cls": 0, "super()": 1}.get(ast.unparse(callee.value))
        for ancestor in self.stand_in(cls).__mro__[skip:-1] if skip is not None else ():
            node = vars(ancestor)["node"]
            found = [d for d in self.members.get(node, []) if d.name == callee.attr]
            if found or not isinstance(node, ast.ClassDef):
                return found
        return []

    def overrides(self, cls: ast.AST, name: str, seen: set[ast.AST]) -> Iterator[Decl]:
        for sub in self.subclasses.get(cls, []):
            if sub not in seen:
                seen.add(sub)
                yield from (d for d in self.members.get(sub, []) if d.name == name)
                yield from self.overrides(sub, name, seen)

    def receiver(self, file: str, node: ast.expr, depth: int = 0) -> str:
        """Say what it takes to know the type of `node`."""
        if ast.unparse(node).split("(")[0] in ("self", "cls", "super") and not isinstance(node, ast.Attribute):
            return "this"
        names = self.ask("goto", file, node.func if isinstance(node, ast.Call) else node)
        if names and names[0].type in ("module", "class"):
            return "declared" if isinstance(node, ast.Call) else "static"
        decls = self.inside(names)
        if (
            not decls
            or depth > 4
            or (isinstance(node, ast.Attribute) and self.receiver(file, node.value) == "inferred")
        ):
            return "inferred"
        found = decls[0].node
        if getattr(found, "annotation", None) or getattr(found, "returns", None):
            return "declared"
        if isinstance(found, ast.Assign) and self.receiver(decls[0].file, found.value, depth + 1) != "inferred":
            return "declared"
        return "inferred"

    def call(self, file: str, callee: Named, cls: ast.ClassDef | None, foreign: set[str]) -> Record:
        names = self.ask("goto", file, callee)
        decls = self.inside(names)
        if cls and isinstance(callee, ast.Attribute) and all(isinstance(d.parent, ast.ClassDef) for d in decls):
            decls = self.inherited(cls, callee) or decls
        targets, neutral = [d for d in decls if not d.local], [d for d in decls if d.local]
        # An overloaded or conditionally defined name has sibling declarations.
        targets += [s for d in targets for s in self.members[d.parent] if s.name == d.name and not s.local]
        if any(not isinstance(d.node, Function | ast.ClassDef) for d in decls):
            neutral += self.inside(self.ask("infer", file, callee))
        for decl in decls:
            if isinstance(decl.node, ast.Assign):  # `a = b`: a call of a is a call of b
                values = self.inside(self.ask("goto", decl.file, decl.node.value))
                (neutral if decl.local else targets).extend(d for d in values if not d.local)
        form = "member" if isinstance(callee, ast.Attribute) else "plain"
        form = "new" if names and all(n.type == "class" for n in names) else form
        site: Record = {"type": "call", "file": file, "line": callee.end_lineno, "exprLine": callee.lineno}
        site |= {"name": written(callee), "form": form, "targets": [d.record() for d in dict.fromkeys(targets)]}
        if targets and isinstance(callee, ast.Attribute) and form == "member":
            site["receiver"] = self.receiver(file, callee.value)
            if site["receiver"] != "static" and not ast.unparse(callee).startswith("super("):
                neutral += [o for d in targets for o in self.overrides(d.parent, d.name, set())]
        if neutral:
            site["neutral"] = [d.record() for d in dict.fromkeys(neutral)]
        outside = any(not self.path(n) for n in names) or ast.unparse(callee).split(".")[0] in foreign
        return site if decls or outside else site | {"unknown": True}

    def records(self, file: str) -> Iterator[Record]:
        yield {"type": "file", "path": file}
        imports = list(self.imported(file))
        through: dict[str, set[str | None]] = {}
        for alias, module, package in imports:
            if module and module != file:
                through.setdefault(module, set()).update([package, *map(self.path, self.ask("goto", file, alias))])
        for to, others in through.items():
            yield {"type": "import", "from": file, "to": to, "through": sorted(p for p in others if p and p != to)}
        foreign = {alias.asname or alias.name.split(".")[0] for alias, module, _ in imports if not module}
        nodes = list(ast.walk(self.trees[file]))
        owner = {node: cls for cls in nodes if isinstance(cls, ast.ClassDef) for node in ast.walk(cls)}
        for node in nodes:
            if isinstance(node, ast.Call) and isinstance(node.func, Named):
                yield self.call(file, node.func, owner.get(node), foreign)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dir", type=Path, help="the folder that holds the top-level packages")
    parser.add_argument("--sample", type=int, metavar="N", help="judge only N files, always the same ones")
    args = parser.parse_args()
    repo = Repo(args.dir.resolve())
    files = list(repo.trees)
    if not files:
        parser.error(f"no Python files in {args.dir}")
    if args.sample and args.sample < len(files):
        files = sorted(random.Random(0).sample(files, args.sample))
    for file in files:
        for record in repo.records(file):
            print(json.dumps(record))


if __name__ == "__main__":
    main()
