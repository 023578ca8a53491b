#!/bin/sh
# Installs or upgrades codegraph's binaries on Linux and macOS. It changes nothing outside their folder.
set -eu

# The release script fills these in. Each line of ARCHIVES is a platform, its archive and the archive's SHA-256.
ARCHIVES='@ARCHIVES@'
PROGRAMS='@PROGRAMS@'
DOWNLOADS='@DOWNLOADS@'

USAGE='usage: install.sh [--to FOLDER] [--from URL-OR-FOLDER]'

fail() {
    printf 'error: %s\n' "$*" >&2
    exit 1
}

has() {
    command -v "$1" >/dev/null
}

platform() {
    system=$(uname -s)
    cpu=$(uname -m)
    case $system in
    Linux) system=linux ;;
    Darwin)
        system=darwin
        # A shell under Rosetta reports an Intel processor.
        if [ "$(sysctl -n hw.optional.arm64 2>/dev/null)" = 1 ]; then cpu=arm64; fi
        ;;
    MINGW* | MSYS* | CYGWIN*) fail "on Windows, run install.ps1 in PowerShell" ;;
    esac
    case $cpu in
    x86_64 | amd64) cpu=x64 ;;
    aarch64) cpu=arm64 ;;
    esac
    echo "$system-$cpu"
}

fetch() {
    case $1 in
    http://* | https://*)
        if has curl; then
            curl --fail --silent --show-error --location --retry 2 --output "$2" "$1"
        elif has wget; then
            wget -q -O "$2" "$1"
        else
            fail "downloading needs curl or wget"
        fi
        ;;
    *) cp "$1" "$2" ;;
    esac
}

sha256() {
    if has sha256sum; then
        sha256sum
    elif has shasum; then
        shasum -a 256
    else
        fail "checking the archive needs sha256sum or shasum"
    fi
}

# Nothing runs before the last line, so a script that was cut short on its way into `sh` does nothing.
main() {
    folder=${HOME:+$HOME/.local/bin}
    from=${DOWNLOADS:-$(dirname "$0")}
    while [ $# -gt 0 ]; do
        case $1 in
        --to) folder=${2:?$USAGE} ;;
        --from) from=${2:?$USAGE} ;;
        -h | --help) echo "$USAGE" && return ;;
        *) fail "$USAGE" ;;
        esac
        shift 2
    done
    [ -n "$folder" ] || fail "HOME is not set; name a folder with --to"

    platform=$(platform)
    row=$(echo "$ARCHIVES" | grep "^$platform ") || fail "this release has no binaries for $platform; build from source"
    archive=$(echo "$row" | cut -d' ' -f2)
    expected=${row##* }

    # Other tools have the same name. Ours is never a link, and never without its hooks.
    if [ -L "$folder/codegraph" ] || { [ -e "$folder/codegraph" ] && [ ! -e "$folder/${PROGRAMS##* }" ]; }; then
        fail "$folder/codegraph was put there by something else; remove it, or name another folder with --to"
    fi

    # Files are staged inside the folder, because only a rename within one file system is atomic.
    { mkdir -p "$folder" && stage=$(mktemp -d "$folder/.codegraph-XXXXXX"); } ||
        fail "cannot write to $folder; name another folder with --to"
    trap 'rm -rf "$stage"' EXIT
    trap 'exit 1' HUP INT TERM
    folder=$(CDPATH='' cd "$folder" && pwd)

    fetch "${from%/}/$archive" "$stage/archive" || fail "cannot get ${from%/}/$archive"
    actual=$(sha256 <"$stage/archive")
    [ "${actual%% *}" = "$expected" ] ||
        fail "the checksum of $archive is ${actual%% *}, not $expected; nothing was installed"
    tar -xzof - -C "$stage" <"$stage/archive" || fail "cannot unpack $archive; nothing was installed"
    version=$("$stage/codegraph" --version) || fail "the binaries do not run on this machine; nothing was installed"

    # A running program keeps its old file. The main one comes last, so an interrupted install can be repeated.
    for program in ${PROGRAMS#codegraph } codegraph; do
        mv -f "$stage/$program" "$folder/$program" || fail "cannot replace $folder/$program; mend that and try again"
    done

    echo "Installed $version in $folder."
    case :$PATH: in
    *:"$folder":*) echo "Next: codegraph install" ;;
    *) echo "That folder is not on your PATH. Next: \"$folder/codegraph\" install" ;;
    esac
}

main "$@"
