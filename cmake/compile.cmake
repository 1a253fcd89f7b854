# Compiler settings for everything below this project's folder.
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_definitions(_GNU_SOURCE)

if(GLTAP_SANITIZE)
    add_compile_options(-fsanitize=${GLTAP_SANITIZE} -fno-sanitize-recover=all
                        -fno-omit-frame-pointer -g)
    add_link_options(-fsanitize=${GLTAP_SANITIZE})
endif()

# gltap_warnings(TARGET [STRICT]): STRICT is for the product; tests go without.
function(gltap_warnings target)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow
                           $<$<BOOL:${GLTAP_WERROR}>:-Werror>)
    if("STRICT" IN_LIST ARGN)
        target_compile_options(${target} PRIVATE -Wconversion -Wstrict-prototypes
                               -Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Wwrite-strings)
    endif()
endfunction()
