#!/usr/bin/env bash
# tests/drivers/on.sh DRIVER COMMAND...: runs a command on one of Mesa's drivers, which
# `.ci/run drivers` has installed. A test program fails if it finds itself on any other.
set -euo pipefail

folder=$(cd "$(dirname "$0")/../.." && pwd)/build-mesa
declare -r folder driver=${1-}

use_mesa() {
    local -a vulkan
    local libraries=
    case $1 in
    22) vulkan=(/usr/share/vulkan/icd.d/lvp_icd.*json) ;;
    25)
        libraries=$folder/25/usr/lib/$(uname -m)-linux-gnu
        vulkan=("$folder"/25/usr/share/vulkan/icd.d/lvp_icd.*json)
        ;;
    26)
        libraries=$folder/26/lib
        vulkan=("$folder"/26/share/vulkan/icd.d/lvp_icd.*json)
        ;;
    esac
    if [[ ! -f ${vulkan[0]} ]]; then
        echo "Mesa $1 is not installed here. Run \`.ci/run drivers\` first." >&2
        exit 1
    fi
    export VK_ICD_FILENAMES=${vulkan[0]}
    [[ -z $libraries ]] || export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$libraries
    # Two releases that share a cache can crash.
    export MESA_SHADER_CACHE_DIR=$folder/cache-$1
}

usage() {
    echo "usage: $0 {llvmpipe,zink}-{22,25,26}|softpipe|glthread COMMAND..." >&2
    exit 2
}

(($# >= 2)) || usage
case $driver in
llvmpipe-2[256] | zink-2[256])
    use_mesa "${driver#*-}"
    export GALLIUM_DRIVER=${driver%-*} GLTAP_TEST_DRIVER="${driver%-*}*Mesa ${driver#*-}.*"
    # Only so does Zink 25 present through Vulkan, as it does on a real GPU.
    [[ $driver != zink-25 ]] || export MESA_LOADER_DRIVER_OVERRIDE=zink
    ;;
softpipe)
    use_mesa 22
    export GALLIUM_DRIVER=softpipe GLTAP_TEST_DRIVER='softpipe*'
    ;;
glthread)
    # The llvmpipe of later releases ignores the setting.
    use_mesa 22
    export GALLIUM_DRIVER=llvmpipe mesa_glthread=true GLTAP_TEST_DRIVER='llvmpipe*, glthread'
    ;;
*) usage ;;
esac
export LIBGL_ALWAYS_SOFTWARE=1
exec "${@:2}"
