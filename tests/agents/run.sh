#!/bin/sh
# Drives the real clients in a network namespace that has only a loopback device. Arguments go to `node --test`.
set -eu
cd "$(dirname "$0")/../.."
PATH=$PATH:/usr/sbin:/sbin
exec unshare --net --map-root-user sh -c 'ip link set lo up && exec node --test "$@" tests/agents/agents.test.js' sh "$@"
