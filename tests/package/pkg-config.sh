# shellcheck shell=bash
# pkg-config gives all the flags for an installation that has been moved.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

take_installation
[[ $(pkg-config --modversion gltap) == "$VERSION" ]] || fail "the version is not $VERSION"

for mode in --libs --static; do
    # shellcheck disable=SC2162 # pkg-config escapes spaces with backslashes
    read -a flags <<<"$(pkg-config --cflags --libs $mode gltap)"
    "$CC" application/main.c "${flags[@]}" -lEGL -lGL "-Wl,-rpath,$library_folder" -o program
    run_application ./program
done

# shellcheck disable=SC2162
read -a flags <<<"$(pkg-config --cflags --libs gltap-record)"
"$CC" application/record.c "${flags[@]}" "-Wl,-rpath,$library_folder" -o recording
run_recording ./recording
