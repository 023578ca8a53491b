"""Build a release's archives, npm tarballs, installers and checksums. It publishes nothing. See docs/releasing.md."""

import argparse
import gzip
import hashlib
import io
import json
import re
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent

# This is the default of the gzip program. Python's own is the slowest level.
COMPRESSION = 6

Files = dict[str, bytes]


class ReleaseError(Exception):
    """A fault that the person who makes the release can mend."""


@dataclass(frozen=True)
class Platform:
    """The names are those of Node.js, by which npm chooses a package."""

    os: str
    cpu: str

    def __str__(self) -> str:
        return f"{self.os}-{self.cpu}"


PLATFORMS = {
    (b"\x7fELF", 0x3E): Platform("linux", "x64"),
    (b"\x7fELF", 0xB7): Platform("linux", "arm64"),
    (b"\xcf\xfa\xed\xfe", 0x01000007): Platform("darwin", "x64"),
    (b"\xcf\xfa\xed\xfe", 0x0100000C): Platform("darwin", "arm64"),
    (b"PE\0\0", 0x8664): Platform("win32", "x64"),
}


@dataclass(frozen=True)
class Settings:
    """What Cargo.toml says. `repository` and `npm_package` are empty until the project has them."""

    version: str
    description: str
    license: str
    programs: tuple[str, ...]
    repository: str
    npm_package: str


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="one platform's binaries each; without any, cargo builds")
    parser.add_argument("--target", help="the Rust target that cargo builds for (default: this machine)")
    parser.add_argument("--out", type=Path, default=ROOT / "target" / "dist", help="an empty or new folder")
    parser.add_argument("--publishable", metavar="TAG", help="fail unless the result can be published under this tag")
    arguments = parser.parse_args()
    if arguments.folders and arguments.target:
        parser.error("--target is for cargo, which does not run when folders are given")
    try:
        if arguments.out.exists() and any(arguments.out.iterdir()):
            raise ReleaseError(f"{arguments.out} is not empty; remove it, so that two releases are not mixed")
        settings = read_settings()
        binaries = read_binaries(arguments.folders or [cargo_build(arguments.target)], settings)
        if arguments.publishable is not None:
            check_publishable(settings, set(binaries), arguments.publishable)
        write(release(binaries, settings), arguments.out)
    except (ReleaseError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
    print(*sorted(arguments.out.iterdir()), sep="\n")


def read_settings() -> Settings:
    manifest = tomllib.loads((ROOT / "Cargo.toml").read_text("utf-8"))
    package = manifest["package"]
    names = package["metadata"]["prebuilt"]
    # Both are pasted into scripts, where a quote would end the string.
    if not re.fullmatch(r"(https://[\w.-]+/[\w.-]+/[\w.-]+)?", names["repository"]):
        raise ReleaseError("`repository` in Cargo.toml must have the form https://HOST/OWNER/NAME")
    if not re.fullmatch(r"((@[a-z0-9][a-z0-9._-]*/)?[a-z0-9][a-z0-9._-]*)?", names["npm-package"]):
        raise ReleaseError("`npm-package` in Cargo.toml must have the form NAME or @SCOPE/NAME")
    return Settings(
        version=package["version"],
        description=package["description"],
        license=package["license"],
        programs=tuple(program["name"] for program in manifest["bin"]),
        repository=names["repository"],
        npm_package=names["npm-package"],
    )


def cargo_build(target: str | None) -> Path:
    """Return the folder of the binaries, which only cargo knows for certain."""
    command = ["cargo", "build", "--release", "--locked", "--all-features", "--message-format=json-render-diagnostics"]
    command += ["--target", target] if target else []
    messages = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout.splitlines()
    return next(Path(path).parent for line in messages if (path := json.loads(line).get("executable")))


def read_binaries(folders: list[Path], settings: Settings) -> dict[Platform, Files]:
    found: dict[Platform, Files] = {}
    for folder in folders:
        suffix = ".exe" if (folder / "codegraph.exe").exists() else ""
        files = {name + suffix: (folder / (name + suffix)).read_bytes() for name in settings.programs}
        platform, *others = {platform_of(content) for content in files.values()}
        if platform is None or others:
            raise ReleaseError(f"the files in {folder} are not all programs of one supported platform")
        if platform in found:
            raise ReleaseError(f"{folder} is the second folder for {platform}")
        found[platform] = files
    return found


def platform_of(program: bytes) -> Platform | None:
    """Read the executable's header, so that no archive can get the wrong platform's name."""

    def number(offset: int, size: int) -> int:
        return int.from_bytes(program[offset : offset + size], "little")

    if program.startswith(b"MZ"):
        header = number(0x3C, 4)
        return PLATFORMS.get((program[header : header + 4], number(header + 4, 2)))
    return PLATFORMS.get((program[:4], number(18, 2) if program.startswith(b"\x7fELF") else number(4, 4)))


def check_publishable(settings: Settings, platforms: set[Platform], tag: str) -> None:
    faults = [f"there are no binaries for {platform}" for platform in PLATFORMS.values() if platform not in platforms]
    if not (settings.repository and settings.npm_package):
        faults.append("set `repository` and `npm-package` under [package.metadata.prebuilt] in Cargo.toml")
    if tag != f"v{settings.version}":
        faults.append(f"the tag is {tag}, and the version in Cargo.toml calls for v{settings.version}")
    if faults:
        raise ReleaseError("; ".join(faults))


def release(binaries: dict[Platform, Files], settings: Settings) -> Files:
    """Return every file of the release by its name."""
    licence = {"LICENSE": (ROOT / "LICENSE").read_bytes()}
    files: Files = {}
    archives = []
    for platform, programs in binaries.items():
        stem = f"codegraph-{settings.version}-{platform}"
        name, pack = (f"{stem}.zip", zipped) if platform.os == "win32" else (f"{stem}.tar.gz", tarred)
        files[name] = pack(programs | licence)
        archives.append(f"{platform} {name} {sha256(files[name])}")
        in_bin = {f"bin/{program}": content for program, content in programs.items()}
        files[f"npm-{platform}.tgz"] = npm_tarball(platform_manifest(platform, settings), in_bin | licence)

    launcher = {
        "launcher.mjs": template("launcher.mjs", {}),
        "README.md": (ROOT / "README.md").read_bytes(),
    }
    files["npm.tgz"] = npm_tarball(launcher_manifest(list(binaries), settings), launcher | licence)

    values = {
        "@ARCHIVES@": "\n".join(archives),
        "@PROGRAMS@": " ".join(settings.programs),
        "@DOWNLOADS@": settings.repository and f"{settings.repository}/releases/download/v{settings.version}",
    }
    files |= {name: template(name, values) for name in ("install.sh", "install.ps1")}
    files["SHA256SUMS"] = "".join(f"{sha256(files[name])}  {name}\n" for name in sorted(files)).encode()
    return files


def launcher_manifest(platforms: list[Platform], settings: Settings) -> dict[str, object]:
    manifest = common_manifest("", settings) | {"bin": {"codegraph": "launcher.mjs"}, "engines": {"node": ">=18"}}
    # A name that the project does not own would make npm fetch a stranger's package.
    if settings.npm_package:
        manifest["optionalDependencies"] = {f"{settings.npm_package}-{each}": settings.version for each in platforms}
    return manifest


def platform_manifest(platform: Platform, settings: Settings) -> dict[str, object]:
    # Yarn keeps packages zipped unless it is told otherwise, and a program cannot run from there.
    return common_manifest(f"-{platform}", settings) | {
        "os": [platform.os],
        "cpu": [platform.cpu],
        "preferUnplugged": True,
    }


def common_manifest(suffix: str, settings: Settings) -> dict[str, object]:
    manifest: dict[str, object] = {
        "name": (settings.npm_package or "codegraph") + suffix,
        "version": settings.version,
        "description": settings.description,
        "license": settings.license,
    }
    if settings.repository and settings.npm_package:
        return manifest | {"repository": {"type": "git", "url": f"git+{settings.repository}.git"}}
    # npm refuses to publish a private package.
    return manifest | {"private": True}


def npm_tarball(manifest: dict[str, object], files: Files) -> bytes:
    files = {"package.json": json.dumps(manifest, indent=2).encode() + b"\n"} | files
    return tarred({f"package/{name}": content for name, content in files.items()})


def template(name: str, values: dict[str, str]) -> bytes:
    # Reading it as text undoes the line ends of a Windows checkout, which `sh` cannot run.
    text = (HERE / name).read_text("utf-8")
    for placeholder, value in values.items():
        text = text.replace(placeholder, value)
    return text.encode()


def mode(name: str, content: bytes) -> int:
    """Decide by content, because a workflow's artifacts and Windows both lose the executable bit."""
    return 0o755 if name.endswith(".exe") or content.startswith(b"#!") or platform_of(content) else 0o644


def tarred(files: Files) -> bytes:
    """Record no time and no owner, so that the same binaries give the same checksum."""
    buffer = io.BytesIO()
    with gzip.GzipFile("", "wb", COMPRESSION, buffer, mtime=0) as stream, tarfile.open(None, "w", stream) as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            entry.mode = mode(name, content)
            # GNU tar warns of a file from 1970, so every file is from 2000.
            entry.mtime = 946_684_800
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def zipped(files: Files) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100000 | mode(name, content)) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED, COMPRESSION)
    return buffer.getvalue()


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def write(files: Files, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
        (folder / name).chmod(mode(name, content))


if __name__ == "__main__":
    main()
