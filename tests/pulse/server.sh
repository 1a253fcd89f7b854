#!/usr/bin/env bash
# server.sh pulseaudio|pipewire COMMAND...
# Runs the command beside a sound server of its own, which has a private socket, a private D-Bus and
# no hardware. Its sinks are `main`, which is the default, and `other`. The command finds the
# server's kind in SOUND_SERVER, and its process in SOUND_SERVER_PROCESS.
set -euo pipefail

export SOUND_SERVER=$1
shift

declare -A needs=([pulseaudio]=pulseaudio [pipewire]="pipewire pipewire-pulse wireplumber pw-play")
for program in dbus-daemon pactl paplay ${needs[$SOUND_SERVER]}; do
    if ! command -v "$program" >/dev/null; then
        echo "skipped: $program is not installed; \`.ci/run servers\` installs it"
        exit 77
    fi
done

folder=$(mktemp --directory /tmp/gltap-sound-XXXXXX)
servers=()
finish() {
    kill -KILL "${servers[@]}" 2>/dev/null || true
    rm -rf "$folder"
}
trap finish EXIT

unset "${!PULSE_@}" "${!PIPEWIRE_@}" "${!WIREPLUMBER_@}"
export XDG_RUNTIME_DIR=$folder XDG_CONFIG_HOME=$folder/config XDG_STATE_HOME=$folder/state
export DBUS_SESSION_BUS_ADDRESS=unix:path=$folder/bus DBUS_SYSTEM_BUS_ADDRESS=unix:path=$folder/bus
export PULSE_SERVER=unix:$folder/pulse/native
mkdir -p "$folder/pulse" "$XDG_CONFIG_HOME"

# A server dies with this script, even if that is killed.
serve() {
    HOME=$folder DISPLAY='' setpriv --pdeathsig KILL "$@" >>"$folder/log" 2>&1 &
    servers+=($!)
    disown
}

await() {
    local -ri deadline=$((SECONDS + 30))
    until "$@" >/dev/null 2>&1; do
        if ((SECONDS > deadline)); then
            echo "The server did not start: $* kept failing." >&2
            cat "$folder/log" >&2
            exit 1
        fi
        sleep 0.05
    done
}

main_is_default() {
    pactl set-default-sink main && [[ $(pactl get-default-sink) == main ]]
}

# WirePlumber 0.4 reads the Lua files, and later versions read the other one.
keep_wireplumber_off_hardware() {
    local -r config=$XDG_CONFIG_HOME/wireplumber
    mkdir -p "$config"/{main.lua.d,bluetooth.lua.d,wireplumber.conf.d}
    echo 'load_module("metadata") default_access.enable() device_defaults.enable()' \
        >"$config/main.lua.d/90-enable-all.lua"
    : >"$config/bluetooth.lua.d/90-enable-all.lua"
    echo 'wireplumber.profiles = { main = { hardware.audio = disabled' \
        'hardware.bluetooth = disabled hardware.video-capture = disabled } }' \
        >"$config/wireplumber.conf.d/no-hardware.conf"
}

serve dbus-daemon --session --nofork --address="$DBUS_SESSION_BUS_ADDRESS"
await test -S "$folder/bus"
if [[ $SOUND_SERVER == pulseaudio ]]; then
    serve pulseaudio -n --daemonize=no --exit-idle-time=-1 --use-pid-file=no \
        --load="module-suspend-on-idle timeout=0" \
        --load="module-native-protocol-unix auth-anonymous=1 socket=${PULSE_SERVER#unix:}"
else
    keep_wireplumber_off_hardware
    serve pipewire
    await test -S "$folder/pipewire-0"
    serve wireplumber
    serve pipewire-pulse
fi
export SOUND_SERVER_PROCESS=$!
await pactl info
# Their rates differ, as those of real devices do.
pactl load-module module-null-sink sink_name=main rate=48000 >/dev/null
pactl load-module module-null-sink sink_name=other rate=44100 >/dev/null
await main_is_default

"$@"
