if(NOT GLTAP_BUILD_PROGRAMS)
    return()
endif()

include_directories(..)
pkg_check_modules(xml REQUIRED IMPORTED_TARGET libxml-2.0)
gltap_add_test(bench-figures SOURCES figures.c fixture.c LIBRARIES gltap_cli)
gltap_add_test(bench-reports SOURCES reports.c fixture.c LIBRARIES gltap_cli PkgConfig::xml)

# The bench's own code, with a library that spoils frames.
add_executable(faulty-gltap faulty.c)
target_link_libraries(faulty-gltap PRIVATE gltap_cli
    -Wl,--wrap=gltap_create,--wrap=gltap_submit,--wrap=gltap_acquire,--wrap=gltap_release
    -Wl,--wrap=gltap_read)
gltap_warnings(faulty-gltap)

if(GLTAP_SANITIZE)
    target_link_libraries(gltap-program PRIVATE gltap-test-sanitized)
    target_link_libraries(faulty-gltap PRIVATE gltap-test-sanitized)
endif()

gltap_add_test(bench SOURCES program.c saved.c LIBRARIES gltap-test-child PkgConfig::jansson)
target_compile_definitions(test-bench PRIVATE VERSION="${PROJECT_VERSION}")
add_dependencies(test-bench gltap-program faulty-gltap)

gltap_add_test(bench-sweep SOURCES sweep.c saved.c LIBRARIES gltap-test-child PkgConfig::jansson m)
add_dependencies(test-bench-sweep gltap-program faulty-gltap)
gltap_add_run(bench-at-once COMMAND gltap-program bench --at-once --size 99x51 --frames 2 OLD_GL)

foreach(source texture window)
    gltap_add_run(bench-${source} COMMAND gltap-program bench --source ${source} --size 99x51
                  --format rgba8,i420 --changed 40 --frames 2 --load-ms 0.5 OLD_GL)
endforeach()

if(NOT GLTAP_HAVE_LIBJPEG)
    gltap_add_skip(bench-jpeg "it needs libjpeg-turbo, and this build has none")
    return()
endif()

foreach(source texture window)
    gltap_add_run(bench-jpeg-${source} COMMAND gltap-program bench --source ${source} --size 99x51
                  --format jpeg,nv12 --method auto,readpixels,libjpeg-turbo,bare-readpixels
                  --frames 2 --load-ms 0.5 OLD_GL)
endforeach()

# The bench as it is built without libjpeg-turbo.
add_executable(no-libjpeg-gltap faulty.c ${PROJECT_SOURCE_DIR}/src/tools/bench/libjpeg_absent.c)
get_target_property(faulty_libraries faulty-gltap LINK_LIBRARIES)
target_link_libraries(no-libjpeg-gltap PRIVATE ${faulty_libraries})
gltap_warnings(no-libjpeg-gltap)

gltap_add_test(bench-jpeg SOURCES jpeg.c saved.c LIBRARIES gltap-test-child PkgConfig::jansson m)
add_dependencies(test-bench-jpeg gltap-program faulty-gltap no-libjpeg-gltap)
gltap_add_test(bench-pictures SOURCES pictures.c LIBRARIES gltap_cli)
if(GLTAP_SANITIZE)
    target_link_libraries(test-bench-pictures PRIVATE gltap-test-sanitized)
endif()

if(NOT GLTAP_HAVE_CUDA)
    gltap_add_skip(bench-nvjpeg "the fake nvJPEG needs the CUDA toolkit, and this build has none")
    return()
endif()

# The program links this library, so the bench finds it loaded under nvJPEG's name.
find_package(CUDAToolkit REQUIRED QUIET)
add_library(gltap-test-nvjpeg SHARED fake_nvjpeg.c)
set_target_properties(gltap-test-nvjpeg PROPERTIES OUTPUT_NAME nvjpeg SOVERSION 13
    C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(gltap-test-nvjpeg PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(gltap-test-nvjpeg PUBLIC CUDA::toolkit PRIVATE PkgConfig::gltap_libjpeg)
gltap_warnings(gltap-test-nvjpeg)

set(wrapped gltap_library_open graphics_is_nvidia cudaDeviceSynchronize cudaFree cudaFreeHost
    cudaGLGetDevices cudaMalloc cudaMallocHost cudaMemcpy cudaSetDevice cudaStreamCreateWithFlags
    cudaStreamDestroy cudaStreamSynchronize)
list(TRANSFORM wrapped PREPEND LINKER:--wrap=)
add_executable(nvjpeg-gltap fake_nvidia.c)
target_link_libraries(nvjpeg-gltap PRIVATE gltap_cli gltap-test-nvjpeg)
target_link_options(nvjpeg-gltap PRIVATE ${wrapped})
gltap_warnings(nvjpeg-gltap)
if(GLTAP_SANITIZE)
    target_link_libraries(nvjpeg-gltap PRIVATE gltap-test-sanitized)
endif()

gltap_add_test(bench-nvjpeg SOURCES nvjpeg.c saved.c LIBRARIES gltap-test-child PkgConfig::jansson)
add_dependencies(test-bench-nvjpeg nvjpeg-gltap)
