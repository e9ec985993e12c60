#!/bin/sh
# Runs the compiled tests with a scratch home, a scrubbed environment and, where Linux allows it, no network but
# loopback. Arguments go to mocha, such as: npm test -- --grep pushover
set -eu
cd "$(dirname "$0")/.."

# Under /tmp, because a Unix socket's path must be short.
scratch=$(mktemp -d /tmp/wc.XXXXXX)
trap 'rm -rf "$scratch"' EXIT

set -- env -i PATH="$PATH:/usr/sbin:/sbin" HOME="$scratch" TMPDIR="$scratch" LANG=C.UTF-8 CI="${CI:-}" SEED="${SEED:-}" \
  node_modules/.bin/mocha 'dist/test/**/*.test.js' "$@"

isolate='unshare --net'
[ "$(id -u)" = 0 ] || isolate='unshare --map-root-user --net'
# shellcheck disable=SC2016
loopback='PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"'
if $isolate sh -c "$loopback" sh true 2>/dev/null; then
  $isolate sh -c "$loopback" sh "$@"
else
  "$@"
fi
