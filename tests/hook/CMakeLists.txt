if(NOT GLTAP_BUILD_PROGRAMS)
    return()
endif()

include_directories(.. ${PROJECT_SOURCE_DIR}/src)

add_library(hook-picture STATIC picture.c)
gltap_warnings(hook-picture)

# add_subject(NAME SOURCES ... [LIBRARIES ...]): a program to be recorded.
function(add_subject name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
    add_executable(${name} ${arg_SOURCES})
    target_link_libraries(${name} PRIVATE hook-picture ${arg_LIBRARIES} ${CMAKE_DL_LIBS}
                          $<$<BOOL:${GLTAP_SANITIZE}>:gltap-test-sanitized>)
    gltap_warnings(${name})
    set(subjects ${subjects} ${name} PARENT_SCOPE)
endfunction()

add_subject(hook-glfw SOURCES glfw.c ${PROJECT_SOURCE_DIR}/src/common/timings.c
            LIBRARIES PkgConfig::glfw m)
