# shellcheck shell=bash
# A CMake project fetches gltap from a git URL, and gets the library and nothing else.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

# A repository of its own, so that uncommitted changes and unpacked archives are tested too.
mkdir repository
cp -r "$SOURCE"/{CMakeLists.txt,cmake,demos,include,shaders,src,tests} repository
export GIT_CONFIG_GLOBAL=/dev/null
unset GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE
git init -q -b main repository
git -C repository add .
git -C repository -c user.name=test -c user.email= commit -q -m snapshot

# Whatever the programs and tests need is found through pkg-config, which the library must not need.
cmake -S application -B build "${library_options[@]}" "-DGIT_URL=file://$PWD/repository" \
    -DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON
cmake --build build
run_application build/application

if find build -type f \( -name 'gltap-demo' -o -name 'test-*' \) | grep .; then
    fail "more than the library was built"
fi
DESTDIR=$PWD/installed cmake --install build
[[ ! -e installed ]] || fail "gltap added to the application's install rules"
