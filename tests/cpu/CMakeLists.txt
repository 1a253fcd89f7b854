add_library(gltap-test-cpu STATIC recipes.c support.c)
target_link_libraries(gltap-test-cpu PUBLIC gltap_cpu gltap::test-random PkgConfig::cmocka m)
gltap_warnings(gltap-test-cpu)

foreach(part arithmetic frames kernels reference)
    gltap_add_test(cpu-${part} SOURCES ${part}.c LIBRARIES gltap-test-cpu)
endforeach()
