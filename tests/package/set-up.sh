# shellcheck shell=bash
# cmake/set-up.sh asks for the right things, from stand-ins for the package tools.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

mkdir -p checkout/cmake bin
cp "$SOURCE/cmake/set-up.sh" checkout/cmake
for tool in bash cp dirname env grep mkdir sed tr; do
    ln -s "$(command -v $tool)" bin/
done

# stand_in NAME CODE: a command that records how it was called, then runs CODE.
stand_in() {
    printf '#!/bin/sh\necho "%s $*" >>"%s/calls"\n%s\n' "$1" "$PWD" "${2-}" >"bin/$1"
    chmod +x "bin/$1"
}

# Runs CODE with nothing but ./bin on the PATH.
set_up() {
    : >calls
    PATH=$PWD/bin bash -euo pipefail -c "source checkout/cmake/set-up.sh; $1" 2>said ||
        fail "$1: $(cat said)"
}

expect() {
    grep -qE -- "$2" "$1" || fail "no '$2' in: $(cat "$1")"
}

set_up 'need_packages one two; need_glad'
expect said 'not Debian or Ubuntu.*glad2'
expect said '^  two$'

stand_in sudo 'exec "$@"'
stand_in apt-get
stand_in dpkg-query 'printf "installed one, \nconfig-files two, \ninstalled other, three (= 1)\n"'
set_up 'need_packages one three'
! grep apt-get calls || fail "apt-get ran with nothing missing"
set_up 'need_packages one two three four'
expect calls '^apt-get install .*recommends two four$'
((EUID == 0)) || expect calls '^sudo .*apt-get install'

# A system whose python3-glad is GLAD 1.
stand_in glad 'echo --generator'
stand_in apt-cache 'echo "  Candidate: 0.1.34-1"'
stand_in dpkg 'exit 1'
printf '#!/bin/sh\necho --merge\n' >glad2
chmod +x glad2
stand_in python 'cp glad2 checkout/build-glad/bin/glad'
# shellcheck disable=SC2016 # for the stand-in to expand
stand_in python3 'mkdir -p "$3/bin" && cp bin/python "$3/bin"'
set_up 'need_glad; has_glad'
expect calls '^apt-get install .* python3-venv$'
expect calls '^python -m pip install .*glad2$'
set_up 'need_glad; has_glad'
! grep -E 'apt|pip' calls || fail "GLAD 2 was fetched a second time"
