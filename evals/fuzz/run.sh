#!/usr/bin/env bash
# Fuzzes codegraph's own readers, all at once: run.sh [SECONDS [TARGET...]]
# It needs cargo-fuzz, a C++ compiler and a debug build of codegraph, which writes the snapshot's
# seed. An input that fails is left in evals/fuzz/artifacts.
set -euo pipefail
cd "$(dirname "$0")"
binaries=$(realpath ../../target/debug)
seconds=${1:-600}
targets=("${@:2}")
[ ${#targets[@]} -gt 0 ] || mapfile -t targets < <(cargo fuzz list --fuzz-dir .)

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
isolated() {
    (cd "$scratch/shop" && env -i PATH="$PATH" HOME="$scratch" CODEGRAPH_HOME="$scratch/state" "$@")
}
cp -r shop "$scratch"
isolated git init -q
isolated git add .
isolated "$binaries/codegraph" index >/dev/null
mkdir -p "$scratch"/{git_index,snapshot,query}
cp "$scratch/shop/.git/index" "$scratch/git_index"
cp "$scratch"/state/cache/indexes/*/layer-* "$scratch/snapshot"
{ cat ../../src/lang/go/*.scm && printf '\0' && cat shop/*.go; } >"$scratch/query/go"
cp -r seeds/* "$scratch"
FUZZ_EXTRACTOR=$("$binaries/codegraph-session-start" --version | cut -d+ -f2)
export FUZZ_EXTRACTOR

options=(--fuzz-dir . --dev --sanitizer none)
cargo fuzz build "${options[@]}"
runs=()
for target in "${targets[@]}"; do
    mkdir -p "corpus/$target"
    cargo fuzz run "${options[@]}" "$target" "corpus/$target" "$scratch/$target" -- \
        -max_total_time="$seconds" -timeout=60 -print_final_stats=1 >"target/$target.log" 2>&1 &
    runs+=($!)
done
status=0
for at in "${!targets[@]}"; do
    verdict=ok
    wait "${runs[at]}" || { verdict=FAILED status=1; }
    count=$(awk '/executed_units/ {print $2}' "target/${targets[at]}.log")
    echo "${targets[at]}: $verdict, $count runs"
done
exit $status
