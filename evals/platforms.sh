#!/usr/bin/env bash
# Build for other platforms from Debian or Ubuntu on x86-64, and run what can be run there.
#   platforms.sh windows [ARGUMENT...]  The tests and `codegraph eval` under Wine.
#   platforms.sh macos [ARGUMENT...]    A type check.
#   platforms.sh arm64 [ARGUMENT...]    A static build, and a first answer under qemu.
#   platforms.sh setup                  Only the tools of all three, each tried on a small C program.
# Arguments go to cargo.
# It needs Rust, Python and micromamba. Several checkouts can share one folder of tools, named by PLATFORM_TOOLS.
set -euo pipefail
cd "$(dirname "$0")/.."

ZIG=0.17.1
CARGO_ZIGBUILD=0.24.1
tools=${PLATFORM_TOOLS:-$PWD/target/platforms/tools}

# The standard library is built from source, so that no other target has to be installed. The switch that allows
# it would make ordinary builds start again, and so these have a folder of their own.
export CARGO_TARGET_DIR=$PWD/target/platforms/build
export RUSTC_BOOTSTRAP=1
CROSS=(--locked "-Zbuild-std=std,panic_unwind")

# Each argument is PROGRAM:PACKAGE.
need_packages() {
    local missing=() as_root=() pair
    for pair in "$@"; do
        command -v "${pair%:*}" >/dev/null || missing+=("${pair#*:}")
    done
    [ ${#missing[@]} = 0 ] && return
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}"
}

need_rust_source() {
    local version
    version=$(rustc --version | cut -d' ' -f2)
    export __CARGO_TESTS_ONLY_SRC_ROOT=$tools/rust-$version/lib/rustlib/src/rust/library
    [ -d "$__CARGO_TESTS_ONLY_SRC_ROOT" ] ||
        micromamba create --yes --channel conda-forge --no-deps --prefix "$tools/rust-$version" "rust-src=$version"
}

need_zig() {
    [ -x "$tools/zig/bin/pip" ] || python3 -m venv "$tools/zig"
    "$tools/zig/bin/pip" install --quiet --disable-pip-version-check --only-binary :all: \
        "ziglang==$ZIG" "cargo-zigbuild==$CARGO_ZIGBUILD"
    export PATH=$tools/zig/bin:$PATH ZIG_GLOBAL_CACHE_DIR=$tools/zig/cache CARGO_ZIGBUILD_CACHE_DIR=$tools/zig/cache
}

need_wine() {
    need_packages wine:wine wine:wine64 x86_64-w64-mingw32-gcc:gcc-mingw-w64-x86-64-win32
    mkdir -p "$tools/home"
    # Wine links the user's folders into its drive, so it gets a home of its own and a cleared environment.
    # Tests that compare with a file find it through CARGO_WORKSPACE_DIR.
    WINE=(env -i PATH=/usr/bin:/bin LANG=C.UTF-8 "HOME=$tools/home" "WINEPREFIX=$tools/wine" WINEDEBUG=-all
        "WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=" "CARGO_WORKSPACE_DIR=Z:$PWD" wine)
    local system=$tools/wine/drive_c/windows/system32 name
    if [ ! -e "$system/git.exe" ]; then
        "${WINE[@]}" winecfg -v win10
        # Git writes Linux's paths into a repository, and only on drive Z do they name the same files.
        for name in TEMP TMP; do
            "${WINE[@]}" reg add 'HKCU\Environment' /f /v "$name" /d 'Z:\tmp'
        done
    fi
    local compile=(x86_64-w64-mingw32-gcc -Wall -Wextra -Werror)
    "${compile[@]}" -shared -o "$system/bcryptprimitives.dll" evals/platforms/random.c -lbcrypt
    "${compile[@]}" -municode -o "$system/git.exe" evals/platforms/git.c
}

windows() {
    need_rust_source
    need_wine
    local target=x86_64-pc-windows-gnu status=0
    # Cargo splits a runner's command at spaces, which the paths in it may hold.
    printf '#!/usr/bin/env bash\nexec %s"$@"\n' "$(printf '%q ' "${WINE[@]}")" >"$scratch/wine"
    chmod +x "$scratch/wine"
    export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=$scratch/wine
    # This builds the binaries too, and with the same features as the tests, so nothing is compiled twice.
    cargo test "${CROSS[@]}" --target $target --no-run
    cargo test "${CROSS[@]}" --target $target --no-fail-fast "$@" || status=$?
    "${WINE[@]}" "$CARGO_TARGET_DIR/$target/debug/codegraph.exe" eval --client all || status=$?
    return $status
}

macos() {
    need_rust_source
    need_zig
    cargo-zigbuild check "${CROSS[@]}" --target aarch64-apple-darwin --all-targets "$@"
}

arm64() {
    need_rust_source
    need_zig
    need_packages qemu-aarch64-static:qemu-user-static
    local target=aarch64-unknown-linux-musl
    # Zig brings the C library's start-up files, which a standard library built from source lacks.
    cargo-zigbuild rustc "${CROSS[@]}" --target $target --package codegraph --bin codegraph "$@" \
        -- -Clink-self-contained=no
    local clean=(env -i -C "$scratch/shop" "PATH=$PATH" "HOME=$scratch/home" "CODEGRAPH_HOME=$scratch/state")
    mkdir "$scratch/shop" "$scratch/home"
    printf 'package shop\n\nfunc charge() {}\n\nfunc checkOut() { charge() }\n' >"$scratch/shop/shop.go"
    "${clean[@]}" git init --quiet
    "${clean[@]}" qemu-aarch64-static "$CARGO_TARGET_DIR/$target/debug/codegraph" callers charge | tee "$scratch/answer"
    grep -q checkOut "$scratch/answer"
}

setup() {
    need_rust_source
    need_wine
    need_zig
    need_packages qemu-aarch64-static:qemu-user-static
    x86_64-w64-mingw32-gcc -o "$scratch/hello.exe" evals/platforms/hello.c
    "${WINE[@]}" "$scratch/hello.exe"
    python3 -m ziglang cc -target aarch64-macos -c -o "$scratch/hello.o" evals/platforms/hello.c
    python3 -m ziglang cc -target aarch64-linux-musl -o "$scratch/hello" evals/platforms/hello.c
    qemu-aarch64-static "$scratch/hello"
}

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$tools"

case ${1:-} in
windows | macos | arm64 | setup) "$@" ;;
*)
    echo "usage: evals/platforms.sh windows|macos|arm64 [ARGUMENT...] | setup" >&2
    exit 2
    ;;
esac
