# shellcheck shell=bash
# Each public header compiles alone and twice over, as C and as C++.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

declare -ra strict=(-fsyntax-only -Wall -Wextra -Wpedantic -Wundef -Werror "-I$SOURCE/include")

for header in "$SOURCE"/include/gltap/*.h; do
    printf '#include <gltap/%s>\n' "${header##*/}" "${header##*/}" >alone
    for standard in c99 c11 c2x; do
        "$CC" -x c "-std=$standard" -Wstrict-prototypes "${strict[@]}" alone
    done
    for standard in c++11 c++20; do
        c++ -x c++ "-std=$standard" "${strict[@]}" alone
    done
done

printf '#include <gltap/gltap.h>\nconst char *f() { return gltap_version(); }\n' >caller.cpp
c++ -c "-I$SOURCE/include" caller.cpp
[[ $(nm -u caller.o) == *" U gltap_version"* ]] || fail "C++ would link mangled names"
