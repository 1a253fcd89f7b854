if(NOT GLTAP_BUILD_PROGRAMS)
    return()
endif()

if(NOT TARGET gltap-example-qt)
    gltap_add_run(example-qt COMMAND sh -c
                  "echo 'skipped: the example needs Qt 6 and a C++ compiler' && exit 77")
    return()
endif()

include_directories(..)
gltap_add_test(example-qt SOURCES qt.c LIBRARIES gltap-test-child WINDOW)
add_dependencies(test-example-qt gltap-example-qt)
# Without its assertions, Qt says nothing when a signal reaches a widget that has been destroyed.
target_compile_definitions(gltap-example-qt PRIVATE QT_FORCE_ASSERTS)
if(GLTAP_SANITIZE)
    target_link_libraries(gltap-example-qt PRIVATE gltap-test-sanitized)
endif()
