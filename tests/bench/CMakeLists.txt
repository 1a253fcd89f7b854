if(NOT GLTAP_BUILD_PROGRAMS)
    return()
endif()

include_directories(..)
pkg_check_modules(xml REQUIRED IMPORTED_TARGET libxml-2.0)
gltap_add_test(bench-figures SOURCES figures.c fixture.c LIBRARIES gltap_cli)
gltap_add_test(bench-reports SOURCES reports.c fixture.c LIBRARIES gltap_cli PkgConfig::xml)

# The bench's own code, with a library that spoils frames.
add_executable(faulty-gltap faulty.c)
target_link_libraries(faulty-gltap PRIVATE gltap_cli -Wl,--wrap=gltap_submit,--wrap=gltap_acquire)
gltap_warnings(faulty-gltap)

if(GLTAP_SANITIZE)
    target_link_libraries(gltap-program PRIVATE gltap-test-sanitized)
    target_link_libraries(faulty-gltap PRIVATE gltap-test-sanitized)
endif()

gltap_add_test(bench SOURCES program.c LIBRARIES gltap-test-child PkgConfig::jansson)
target_compile_definitions(test-bench PRIVATE VERSION="${PROJECT_VERSION}")
add_dependencies(test-bench gltap-program faulty-gltap)

foreach(source texture window)
    gltap_add_run(bench-${source} COMMAND gltap-program bench --source ${source} --size 99x51
                  --format rgba8,i420 --changed 40 --frames 2 --load-ms 0.5 OLD_GL)
endforeach()
