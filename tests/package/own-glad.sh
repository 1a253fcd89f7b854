# shellcheck shell=bash
# An application with a GLAD of its own, 1 or 2, links and runs.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

take_installation
declare -r glad=$WORK/gltap-package-glad
# shellcheck disable=SC2162 # pkg-config escapes spaces with backslashes
read -a flags <<<"$(pkg-config --cflags --libs gltap)"
# With -rdynamic the application's names would replace any that the shared library leaves open.
flags+=("-I$glad/include" -lEGL -rdynamic "-Wl,-rpath,$library_folder")

"$CC" -DOWN_GLAD=2 application/main.c "$glad/src/gl.c" "${flags[@]}" -o glad2
run_application ./glad2

"$CC" -c -DgladLoadGL=load_as_glad2 "-I$glad/include" "$glad/src/gl.c" -o pointers.o
"$CC" -DOWN_GLAD=1 application/main.c application/glad1.c pointers.o "${flags[@]}" -o glad1
run_application ./glad1
