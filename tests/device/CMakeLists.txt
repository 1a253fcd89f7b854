if(NOT GLTAP_BUILD_PROGRAMS)
    return()
endif()

include_directories(..)
gltap_add_test(device-figures SOURCES figures.c LIBRARIES gltap_cli)

add_library(gltap-test-report STATIC report.c)
target_link_libraries(gltap-test-report PUBLIC gltap-test-child PkgConfig::jansson m)
gltap_warnings(gltap-test-report)
gltap_add_test(device-program SOURCES program.c LIBRARIES gltap-test-report)
add_dependencies(test-device-program gltap-program gltap-demo)
gltap_add_test(device-gpu SOURCES gpu.c LIBRARIES gltap::gltap ${CMAKE_DL_LIBS})

if(NOT GLTAP_HAVE_CUDA)
    gltap_add_skip(device-fake "the fake GPU needs the CUDA toolkit, and this build has none")
    return()
endif()

# The library's own objects, on the machine that fake.h describes.
find_package(CUDAToolkit REQUIRED QUIET)
set(wrapped dlopen gltap_library_symbol gltap_sysfs_root cudaDeviceGetAttribute
    cudaDeviceGetPCIBusId cudaEventCreate cudaEventElapsedTime cudaEventRecord cudaEventSynchronize
    cudaFree cudaFreeHost cudaGetDeviceCount cudaGetDeviceProperties cudaGetDeviceProperties_v2
    cudaHostAlloc cudaMalloc cudaMemGetInfo cudaMemcpy cudaMemcpy2D cudaMemcpy2DAsync cudaMemcpy3D
    cudaMemcpy3DAsync cudaMemcpyAsync cudaMemsetAsync cudaStreamCreateWithFlags
    cudaStreamSynchronize cudaThreadExchangeStreamCaptureMode)
list(TRANSFORM wrapped PREPEND LINKER:--wrap=)
add_library(gltap-test-fake OBJECT fake_cuda.c fake_machine.c)
target_sources(gltap-test-fake INTERFACE ${GLTAP_LIBRARY_OBJECTS})
target_include_directories(gltap-test-fake INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(gltap-test-fake PUBLIC CUDA::cudart_static PkgConfig::egl m)
target_link_options(gltap-test-fake INTERFACE ${wrapped})
gltap_warnings(gltap-test-fake)

add_executable(fake-gltap fake_main.c)
target_link_libraries(fake-gltap PRIVATE gltap-test-fake gltap_cli)
gltap_warnings(fake-gltap)
if(GLTAP_SANITIZE)
    target_link_libraries(fake-gltap PRIVATE gltap-test-sanitized)
endif()

gltap_add_test(device-library SOURCES library.c LIBRARIES gltap-test-fake gltap-test-child)
gltap_add_test(device-reports SOURCES reports.c LIBRARIES gltap-test-report)
add_dependencies(test-device-reports fake-gltap)
