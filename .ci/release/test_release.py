"""Install a release as its users do: `RELEASE_BINARIES=target/debug python -m unittest discover .ci/release`."""

import base64
import contextlib
import functools
import hashlib
import http.server
import io
import json
import os
import shutil
import signal
import subprocess
import sys
import tarfile
import tempfile
import threading
import time
import unittest
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import build
from build import Files, Platform

IS_WINDOWS = os.name == "nt"
EXE = ".exe" if IS_WINDOWS else ""
WINDOWS = Platform("win32", "x64")
UNNAMED = replace(build.read_settings(), repository="", npm_package="")
NAMED = replace(UNNAMED, repository="https://example.invalid/test/codegraph", npm_package="@test/codegraph")
BINARIES = Path(os.environ.get("RELEASE_BINARIES", build.ROOT / "target" / "debug"))
((HOST, PROGRAMS),) = build.read_binaries([BINARIES], UNNAMED).items()


@functools.cache
def real_release() -> Files:
    return build.release({HOST: PROGRAMS}, UNNAMED)


def stand_ins(script: str, suffix: str = "") -> Files:
    """Small programs, for the tests that are about the installer and not about what it installs."""
    return {name + suffix: f"#!/bin/sh\n{script}\n".encode() for name in UNNAMED.programs}


def contents(folder: Path) -> Files:
    return {path.name: path.read_bytes() if path.is_file() else b"" for path in folder.glob("*")}


def manifest_of(tarball: bytes) -> dict[str, object]:
    with tarfile.open(fileobj=io.BytesIO(tarball)) as archive:
        manifest = archive.extractfile("package/package.json")
        assert manifest
        return dict(json.load(manifest))


@contextlib.contextmanager
def serving(files: Files) -> Iterator[str]:
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            content = files.get(self.path[1:].replace("%2f", "/"))
            self.send_response(404 if content is None else 200)
            self.send_header("Content-Length", str(len(content or b"")))
            self.end_headers()
            self.wfile.write(content or b"")

        def log_message(self, *_: object, **__: object) -> None:
            """Keep requests out of the tests' output."""

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class Scratch(unittest.TestCase):
    """A home with a space in its path, a repository, and a PATH without Rust."""

    def setUp(self) -> None:
        self.dir = Path(self.enterContext(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))).resolve()
        self.home = self.dir / "my home"
        self.dist = self.dir / "dist"
        self.shop = self.dir / "shop"
        self.bin = self.home / ".local" / "bin"
        self.home.mkdir()
        build.write({"shop.py": b"def charge(): ...\ndef check_out(): charge()\n"}, self.shop)
        folders = [folder for folder in os.get_exec_path() if not shutil.which("cargo", path=folder)]
        self.env = {name: os.environ[name] for name in ("SYSTEMROOT", "COMSPEC", "PATHEXT") if name in os.environ}
        self.env |= dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP", "TMP"), str(self.home))
        self.env |= {
            "PATH": os.pathsep.join(folders),
            "CLAUDE_CONFIG_DIR": str(self.home / ".claude"),
            "CODEGRAPH_HOME": str(self.dir / "state"),
            "POWERSHELL_TELEMETRY_OPTOUT": "1",
            "POWERSHELL_UPDATECHECK": "Off",
            "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
            "npm_config_update_notifier": "false",
        }
        # A PowerShell that is installed as a .NET tool finds its runtime through this.
        self.env |= {name: os.environ[name] for name in ("DOTNET_ROOT",) if name in os.environ}
        self.succeed("git", "init", "--quiet")

    def call(self, program: str | Path, *arguments: str | Path, stdin: str = "") -> tuple[int, str]:
        command = [shutil.which(program) or program, *arguments]
        done = subprocess.run(
            command, cwd=self.shop, env=self.env, input=stdin.encode(), capture_output=True, timeout=300, check=False
        )
        return done.returncode, (done.stdout + done.stderr).decode(errors="replace")

    def succeed(self, program: str | Path, *arguments: str | Path, stdin: str = "") -> str:
        code, output = self.call(program, *arguments, stdin=stdin)
        self.assertEqual(code, 0, output)
        return output

    def first_answer(self, codegraph: Path, started: float) -> None:
        self.succeed(codegraph, "install")
        self.succeed(codegraph, "doctor")
        self.assertIn("check_out", self.succeed(codegraph, "callers", "charge"))
        print(f"\n{self.id()}: the first answer came after {time.monotonic() - started:.1f} s", file=sys.stderr)
        events = json.loads((self.home / ".claude" / "settings.json").read_text("utf-8"))["hooks"]
        commands = [hook["command"] for groups in events.values() for group in groups for hook in group["hooks"]]
        registered = {Path(command.strip("'\"")).read_bytes() for command in commands}
        hooks = {content for name, content in PROGRAMS.items() if name != f"codegraph{EXE}"}
        self.assertTrue(registered == hooks, f"{commands} are not the native hooks")


class Archive(Scratch):
    def install(self) -> None:
        if IS_WINDOWS:
            self.succeed("powershell", "-NoProfile", "-ExecutionPolicy", "Bypass", "-File", self.dist / "install.ps1")
        else:
            self.succeed("sh", self.dist / "install.sh")

    def test_it_installs_and_answers(self) -> None:
        build.write(real_release(), self.dist)
        started = time.monotonic()
        self.install()
        self.first_answer(self.bin / f"codegraph{EXE}", started)

    def test_a_running_server_outlives_an_upgrade(self) -> None:
        build.write(real_release(), self.dist)
        self.install()
        program = self.bin / f"codegraph{EXE}"
        before = program.stat().st_ino
        pipe = subprocess.PIPE
        with subprocess.Popen([program, "mcp"], cwd=self.shop, env=self.env, stdin=pipe, stdout=pipe) as server:
            self.install()
            self.assertNotEqual(program.stat().st_ino, before)
            reply, _ = server.communicate(b'{"jsonrpc": "2.0", "id": 7, "method": "ping"}\n', timeout=60)
        self.assertEqual(json.loads(reply)["id"], 7)


@unittest.skipIf(IS_WINDOWS, "the stand-ins are shell scripts")
class ShellInstaller(Scratch):
    platform = HOST
    suffix = ""
    source_flag = "--from"

    def installer(self) -> list[str | Path]:
        return ["sh", self.dist / "install.sh"]

    def pipe(self, address: str) -> str:
        return self.succeed("sh", stdin=(self.dist / "install.sh").read_text("utf-8"))

    def prepare(self, script: str) -> Path:
        """Write a release of stand-ins, and return its archive."""
        build.write(build.release({self.platform: stand_ins(script, self.suffix)}, UNNAMED), self.dist)
        return next(self.dist.glob("codegraph-*"))

    def refuses(self, reason: str, *arguments: str) -> None:
        before = contents(self.bin)
        code, output = self.call(*self.installer(), *arguments)
        self.assertNotEqual(code, 0, output)
        self.assertIn(reason, output)
        self.assertEqual(contents(self.bin), before)

    def test_piped_from_a_server_it_upgrades_all_five_and_leaves_nothing_else(self) -> None:
        build.write(stand_ins("echo old", self.suffix), self.bin)
        new = stand_ins("echo new", self.suffix)
        served: Files = {}
        with serving(served) as address:
            files = build.release({self.platform: new}, replace(UNNAMED, repository=address))
            served |= {f"releases/download/v{UNNAMED.version}/{name}": content for name, content in files.items()}
            build.write({name: files[name] for name in ("install.sh", "install.ps1")}, self.dist)
            self.assertIn("Installed new", self.pipe(f"{address}/releases/download/v{UNNAMED.version}"))
        self.assertEqual(contents(self.bin), new)

    def test_a_wrong_checksum_is_refused(self) -> None:
        build.write(stand_ins("echo old", self.suffix), self.bin)
        other = self.prepare("echo other").read_bytes()
        self.prepare("echo new").write_bytes(other)
        self.refuses("checksum")

    def test_binaries_that_do_not_run_replace_nothing(self) -> None:
        build.write(stand_ins("echo old", self.suffix), self.bin)
        self.prepare("exit 1")
        self.refuses("do not run")

    def test_a_missing_download_is_named(self) -> None:
        self.prepare("echo new")
        with serving({}) as address:
            self.refuses(f"annot get {address}", self.source_flag, address)

    def test_another_tool_of_the_same_name_stays(self) -> None:
        build.write({f"codegraph{self.suffix}": b"another tool"}, self.bin)
        self.prepare("echo new")
        self.refuses("something else")

    def test_a_platform_without_binaries_is_named(self) -> None:
        build.write(build.release({Platform("aix", "ppc64"): stand_ins("")}, UNNAMED), self.dist)
        self.refuses("no binaries for")


class PowerShellInstaller(ShellInstaller):
    platform = WINDOWS
    suffix = ".exe"
    source_flag = "-From"

    def installer(self) -> list[str | Path]:
        return ["pwsh", "-NoProfile", "-File", self.dist / "install.ps1"]

    def pipe(self, address: str) -> str:
        return self.succeed("pwsh", "-NoProfile", "-Command", f"irm {address}/install.ps1 | iex")

    def call(self, program: str | Path, *arguments: str | Path, stdin: str = "") -> tuple[int, str]:
        # PowerShell wraps an error's text, and starts each further line with a bar.
        self.env["NO_COLOR"] = "1"
        code, output = super().call(program, *arguments, stdin=stdin)
        return code, " ".join(word for word in output.split() if word != "|")

    def test_a_move_that_fails_undoes_the_others(self) -> None:
        build.write(stand_ins("echo old", self.suffix), self.bin)
        (self.bin / "codegraph.exe").unlink()
        (self.bin / "codegraph.exe").mkdir()
        self.prepare("echo new")
        self.refuses("Cannot replace")


class Npm(Scratch):
    def npm_install(self, *arguments: str | Path) -> Path:
        prefix = self.home / "npm"
        self.succeed("npm", "install", "--global", "--prefix", prefix, "--no-audit", "--no-fund", *arguments)
        return prefix / "codegraph.cmd" if IS_WINDOWS else prefix / "bin" / "codegraph"

    def install_tarballs(self) -> Path:
        return self.npm_install("--offline", *self.dist.glob("npm*.tgz"))

    def test_it_installs_and_answers(self) -> None:
        build.write(real_release(), self.dist)
        started = time.monotonic()
        self.first_answer(self.install_tarballs(), started)

    def test_without_its_platform_the_launcher_names_the_package(self) -> None:
        build.write(build.release({}, UNNAMED), self.dist)
        code, output = self.call(self.install_tarballs())
        self.assertEqual(code, 1)
        self.assertIn(f"codegraph-{HOST} is not installed", output)

    @unittest.skipIf(IS_WINDOWS, "the stand-ins are shell scripts")
    def test_a_registry_gives_only_this_platform(self) -> None:
        files = build.release({each: stand_ins(f"echo {each}") for each in build.PLATFORMS.values()}, NAMED)
        with serving(files) as address:
            for name in [name for name in files if name.endswith(".tgz")]:
                manifest = manifest_of(files[name])
                self.assertNotIn("scripts", manifest)
                integrity = "sha512-" + base64.b64encode(hashlib.sha512(files[name]).digest()).decode()
                dist = {"tarball": f"{address}/{name}", "integrity": integrity}
                versions = {NAMED.version: manifest | {"dist": dist}}
                files[str(manifest["name"])] = json.dumps({"name": manifest["name"], "versions": versions}).encode()
            launcher = self.npm_install("--registry", address, NAMED.npm_package)
        self.assertEqual(self.succeed(launcher), f"{HOST}\n")
        self.assertEqual([path.name for path in self.home.glob("npm/**/@test/codegraph-*")], [f"codegraph-{HOST}"])

    @unittest.skipIf(IS_WINDOWS, "the stand-ins are shell scripts")
    def test_the_launcher_passes_on_arguments_streams_exit_codes_and_signals(self) -> None:
        build.write(build.release({HOST: stand_ins('eval "$1"')}, UNNAMED), self.dist)
        launcher = self.install_tarballs()
        self.assertEqual(self.call(launcher, "cat; echo ' out' >&2; exit 42", stdin="in"), (42, "in out\n"))
        self.assertEqual(self.call(launcher, "kill -TERM $$"), (-signal.SIGTERM, ""))
        self.assertEqual(self.call(launcher, "kill -USR1 $$"), (128 + signal.SIGUSR1, ""))
        script = "trap 'exit 7' TERM; echo ready; for _ in $(seq 300); do sleep 0.1; done"
        with subprocess.Popen([launcher, script], env=self.env, stdout=subprocess.PIPE) as running:
            assert running.stdout
            running.stdout.readline()
            running.terminate()
        self.assertEqual(running.returncode, 7)


class Building(unittest.TestCase):
    def test_the_checksums_cover_every_other_file(self) -> None:
        files = build.release({each: stand_ins("") for each in build.PLATFORMS.values()}, NAMED)
        listed = {line[66:]: line[:64] for line in files.pop("SHA256SUMS").decode().splitlines()}
        self.assertEqual(listed, {name: hashlib.sha256(content).hexdigest() for name, content in files.items()})

    def test_unnamed_packages_cannot_be_published_and_depend_on_no_stranger(self) -> None:
        files = build.release({HOST: stand_ins("")}, UNNAMED)
        for name in ("npm.tgz", f"npm-{HOST}.tgz"):
            self.assertIs(manifest_of(files[name])["private"], True)
            self.assertNotIn("optionalDependencies", manifest_of(files[name]))

    def test_publishing_needs_the_names_the_tag_and_every_platform(self) -> None:
        every = set(build.PLATFORMS.values())
        tag = f"v{NAMED.version}"
        build.check_publishable(NAMED, every, tag)
        for settings, platforms, given, reason in (
            (replace(NAMED, repository=""), every, tag, "set `repository`"),
            (replace(NAMED, npm_package=""), every, tag, "set `repository`"),
            (NAMED, every - {WINDOWS}, tag, "no binaries for win32-x64"),
            (NAMED, every, "v0", "the tag is v0"),
        ):
            with self.assertRaisesRegex(build.ReleaseError, reason):
                build.check_publishable(settings, platforms, given)

    def test_files_that_are_not_programs_are_refused(self) -> None:
        with tempfile.TemporaryDirectory() as folder, self.assertRaisesRegex(build.ReleaseError, "not all programs"):
            build.write(stand_ins(""), Path(folder))
            build.read_binaries([Path(folder)], UNNAMED)
