#!/usr/bin/env python3
"""Time commands on awkward shapes of code at two sizes. It fails where the time grows much faster than the input."""

import argparse
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from common import CODEGRAPH, environment

FACTOR = 10
MOST_GROWTH = 20
# Below this, a ratio says more about the start of a process than about the work.
NEGLIGIBLE_SECONDS = 0.25

Files = dict[str, str]


@dataclass(frozen=True)
class Shape:
    name: str
    command: str
    size: int
    files: Callable[[int], Files]


def lines(count: int, line: str) -> str:
    """Each `#` stands for the line's number, and each `~` for the next."""
    return "".join(line.replace("#", str(n)).replace("~", str(n + 1)) for n in range(count))


def each(count: int, path: str, text: str) -> Files:
    return {path.replace("#", str(n)): text.replace("#", str(n)).replace("~", str(n + 1)) for n in range(count)}


def barrel(n: int) -> Files:
    modules = each(n, "m/f#.ts", "export function f#() {}\n")
    users = each(n, "u/u#.ts", "import { f# } from '../index'; f#();\n")
    return modules | users | {"index.ts": lines(n, "export * from './m/f#';\n")}


def star_imports(n: int) -> Files:
    modules = each(n, "pkg/m#.py", "def f#(): pass\n")
    users = each(n, "u/u#.py", "from pkg import *\nf#()\nprint(1)\n")
    return modules | users | {"pkg/__init__.py": lines(n, "from .m# import *\n")}


def shared_tsconfig(n: int) -> Files:
    paths = lines(n, '"@w/p#": ["libs/p#/index.ts"],')
    configs = each(n, "libs/p#/tsconfig.json", '{"extends": "../../tsconfig.json"}')
    sources = each(n, "libs/p#/index.ts", "import '@w/p~';\n")
    return configs | sources | {"tsconfig.json": '{"compilerOptions": {"paths": {' + paths + "}}}"}


def subclasses(n: int) -> Files:
    heirs = lines(n, "export class C# extends B { run() {} }\nexport function u#(b: B) { b.run(); }\n")
    return {"a.ts": "export abstract class B { abstract run(): void }\n" + heirs}


def go_package(n: int) -> Files:
    return each(n, "a/f#.go", "package a\ntype T# struct{}\nfunc (t T#) M#() {}\n") | {"go.mod": "module x\n"}


def java_package(n: int) -> Files:
    return each(n, "a/C#.java", "package a;\nclass C# { C~ next() { return new C~().next(); } }\n")


def routers(n: int) -> Files:
    head = "import express from 'express';\nconst app = express();\n"
    return {"app.ts": head + lines(n, "const r# = express.Router();\nr#.get('/a', h);\napp.use('/r#', r#);\n")}


def one_file(path: str, head: str, line: str, tail: str = "") -> Callable[[int], Files]:
    return lambda n: {path: head + lines(n, line) + tail}


LONG_LINE = one_file("a.py", "def g(a): pass\nDATA = [", "g(#), ", "]\n")
MANY_FUNCTIONS = one_file("a.ts", "", "export function f#() { f~(); }\n")
SHAPES = [
    Shape("a barrel of `export *`", "index", 500, barrel),
    Shape("a package of `import *`", "index", 500, star_imports),
    Shape("packages that extend one tsconfig", "index", 200, shared_tsconfig),
    Shape("a commented enum", "index", 1500, one_file("a.h", "enum E {\n", "  R# = #, /* register # */\n", "};\n")),
    Shape("a C++ class", "index", 1500, one_file("a.hpp", "class A {\npublic:\n", "  int m#();\n", "};\n")),
    Shape("a long Python function", "index", 1400, one_file("a.py", "def f():\n", "    x = g(x)\n    x.y#()\n")),
    Shape("a long Go function", "index", 1400, one_file("a.go", "package a\nfunc f() {\n", "v~ := g(v#)\n", "}\n")),
    Shape("a long Rust file", "index", 800, one_file("a.rs", "", "struct S#;\nimpl S# { fn m(&self) {} }\n")),
    Shape("a long Ruby class", "index", 1500, one_file("a.rb", "class A\n", "  def m#\n    m~\n  end\n", "end\n")),
    Shape("a Java package", "index", 400, java_package),
    Shape("mounted routers", "routes", 300, routers),
    Shape("subclasses", "impact B", 250, subclasses),
    Shape("subclasses", "insights", 250, subclasses),
    Shape("subclasses", "refs B.run", 250, subclasses),
    Shape("a Go package", "insights", 200, go_package),
    Shape("a long line", "show DATA", 800, LONG_LINE),
    Shape("a long line", "refs g", 800, LONG_LINE),
    Shape("many functions", "outline a.ts", 1500, MANY_FUNCTIONS),
    Shape("many functions", "grep function", 1500, MANY_FUNCTIONS),
    Shape("many functions", "insights", 1500, MANY_FUNCTIONS),
]


def processor_seconds(command: str, root: Path, scratch: Path) -> float:
    arguments: list[str | Path] = [CODEGRAPH, *command.split()]
    with subprocess.Popen(arguments, cwd=root, env=environment(scratch), stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"codegraph {command} failed")
    return usage.ru_utime + usage.ru_stime


def measure(shape: Shape, size: int, scratch: Path) -> float:
    root = scratch / "repository"
    for folder in (root, scratch / "state"):
        shutil.rmtree(folder, ignore_errors=True)
    for path, text in shape.files(size).items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    indexing = processor_seconds("index", root, scratch)
    return indexing if shape.command == "index" else processor_seconds(shape.command, root, scratch)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", default="", help="a part of the names of the shapes to run")
    only, steep = parser.parse_args().only, 0
    with tempfile.TemporaryDirectory() as folder:
        for shape in (shape for shape in SHAPES if only in shape.name):
            small, large = (measure(shape, size, Path(folder)) for size in (shape.size, shape.size * FACTOR))
            is_steep = large > max(NEGLIGIBLE_SECONDS, small * MOST_GROWTH)
            steep += is_steep
            verdict = "TOO STEEP" if is_steep else ""
            print(f"{shape.command:14} {shape.name:36} {small:6.2f} s {large:6.2f} s {large / small:5.0f}x {verdict}")
    raise SystemExit(1 if steep else 0)


if __name__ == "__main__":
    main()
