# shellcheck shell=bash
# The libraries define no name that could meet the application's, and link no GL.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

take_installation

defined() {
    nm --defined-only --extern-only "$@" | awk 'NF == 3 { print $3 }' | sort -u
}

# A declaration's name is the last word before its first parenthesis.
cat "$prefix"/include/gltap/*.h | tr '\n' ' ' | sed 's/#define GLTAP_API//g' |
    grep -oE 'GLTAP_API [^(;]*\(' | grep -oE '\w+\($' | tr -d '(' | sort >declared
grep -qx gltap_submit declared || fail "found no declarations in the headers"

if [[ $linkage == shared ]]; then
    defined --dynamic "$library_folder"/libgltap*.so >exported
    diff declared exported || fail "what is declared (<) and what is exported (>) differ"

    readelf -d "$library_folder/libgltap.so" >dynamic
    grep -qE 'SONAME.*\[libgltap\.so\.[0-9]+' dynamic || fail "the soname has no version"
    if grep NEEDED dynamic | grep -vE '\[(lib(c|m|dl|rt|pthread)\.so|ld-linux)'; then
        fail "the core library needs more than the C library"
    fi
else
    defined "$library_folder"/libgltap*.a >global
    if grep -v '^gltap_' global; then
        fail "these global names do not start with gltap_"
    fi
    [[ -z $(comm -23 declared global) ]] || fail "not defined: $(comm -23 declared global)"

    # The CUDA runtime's functions are cudaName; the driver's are cuName.
    if nm --undefined-only "$library_folder/libgltap.a" | grep -E ' U (gl|egl|cu|X)[A-Z]'; then
        fail "the core library must look these up at run time"
    fi
fi
