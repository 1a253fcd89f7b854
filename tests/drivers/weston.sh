#!/usr/bin/env bash
# tests/drivers/weston.sh COMMAND...: runs a command under a headless Weston of its own.
set -euo pipefail

XDG_RUNTIME_DIR=$(mktemp -d)
export XDG_RUNTIME_DIR WAYLAND_DISPLAY=gltap
unset DISPLAY
weston --backend=headless-backend.so --no-config --socket="$WAYLAND_DISPLAY" \
    >"$XDG_RUNTIME_DIR/log" 2>&1 &
declare -r weston=$!
trap 'kill "$weston" 2>/dev/null || true; wait; rm -rf "$XDG_RUNTIME_DIR"' EXIT

until [[ -S $XDG_RUNTIME_DIR/$WAYLAND_DISPLAY ]]; do
    if ! kill -0 "$weston" 2>/dev/null || ((SECONDS > 30)); then
        echo "Weston did not start:" >&2
        cat "$XDG_RUNTIME_DIR/log" >&2
        exit 1
    fi
    sleep 0.05
done
"$@"
