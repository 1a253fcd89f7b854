# shellcheck shell=bash
# A CMake project finds an installation that has been moved.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

take_installation
cmake -S application -B build "-DCMAKE_PREFIX_PATH=$prefix" "-DWANTED_VERSION=$VERSION"
grep -qF "gltap_DIR:PATH=$prefix/" build/CMakeCache.txt || fail "another gltap was found"
cmake --build build
run_application build/application
run_recording build/recording

if cmake build -DWANTED_VERSION=99 >refusal 2>&1; then
    fail "version $VERSION was taken for version 99"
fi
grep -q 'requested version "99"' refusal || fail "$(cat refusal)"
