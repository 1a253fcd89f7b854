# shellcheck shell=bash
# Installs this build, or the library built with the other linkage, for the other tests.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

rm -rf "$WORK/installed-$linkage"
if [[ $linkage == "$BUILT" ]]; then
    # Naming the component keeps the record of a real installation, install_manifest.txt, intact.
    DESTDIR=$WORK/installed-$linkage cmake --install "$BUILD" --component Unspecified
else
    cmake -S "$SOURCE" -B build "${library_options[@]}" -DGLTAP_BUILD_PROGRAMS=OFF \
        -DGLTAP_BUILD_TESTS=OFF
    cmake --build build
    DESTDIR=$WORK/installed-$linkage cmake --install build
fi

take_installation
one_file moved LICENSE
if grep -rIF -e "$SOURCE/include" -e "$SOURCE/src" -e "$BUILD" -e "$scratch" moved; then
    fail "installed files name the folders that they were built in"
fi
[[ $linkage != "$BUILT" ]] || run_programs "$prefix"
