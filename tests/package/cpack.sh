# shellcheck shell=bash
# CPack's archive and Debian package work wherever they are unpacked.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

try_prefix() {
    run_programs "$1"
    rm -rf build
    cmake -S application -B build "-DCMAKE_PREFIX_PATH=$1"
    grep -qF "gltap_DIR:PATH=$1/" build/CMakeCache.txt || fail "another gltap was found"
    cmake --build build
    run_application build/application
}

cpack --config "$BUILD/CPackConfig.cmake" -B packages
mkdir archive
tar -xf packages/"gltap-$VERSION"-*.tar.gz -C archive --strip-components 1
try_prefix "$PWD/archive"

if command -v dpkg-shlibdeps >/dev/null; then
    deb=$(echo packages/"gltap_$VERSION"_*.deb)
    if ((PROGRAMS)) && [[ $(dpkg-deb --field "$deb" Depends) != *libglfw3* ]]; then
        fail "the package does not depend on what the demo links"
    fi
    dpkg-deb --extract "$deb" debian
    try_prefix "$PWD/debian/usr"
fi
