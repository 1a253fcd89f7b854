gltap_add_rig_test(faults-fences SOURCES fences.c EVERY_CONTEXT NO_THREAD)
gltap_add_rig_test(faults-misuse SOURCES misuse.c EVERY_CONTEXT NO_THREAD)
gltap_add_rig_test(faults-memory SOURCES memory.c LABELS tsan)
gltap_add_rig_test(faults-quirks SOURCES quirks.c)
gltap_add_run(faults-quirks-jpeg COMMAND test-faults-quirks jpeg)
gltap_add_rig_test(faults-soak SOURCES soak.c usage.c LABELS long)

add_library(test-old-driver MODULE old_driver.c)
set_target_properties(test-old-driver PROPERTIES PREFIX "")
target_link_options(test-old-driver PRIVATE LINKER:-soname,libcuda.so.1)
gltap_add_rig_test(faults-drivers SOURCES drivers.c LIBRARIES ${CMAKE_DL_LIBS} EVERY_CONTEXT)
add_dependencies(test-faults-drivers test-old-driver)

# The library's objects linked into one, with --wrap. Done here and not in the program's own link,
# it spares the calls that the test, the driver and the CUDA runtime make.
set(wrapped malloc calloc aligned_alloc free pthread_create pthread_join dlsym cudaMalloc
    cudaHostAlloc cudaFree cudaFreeHost)
list(TRANSFORM wrapped PREPEND --wrap=)
set(objects ${GLTAP_LIBRARY_OBJECTS})
add_custom_command(OUTPUT gltap-wrapped.o DEPENDS gltap ${objects}
                   COMMAND ${CMAKE_LINKER} -r ${wrapped} ${objects} -o gltap-wrapped.o
                   COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(gltap-wrapped DEPENDS gltap-wrapped.o)
gltap_add_rig_test(faults-resources SOURCES resources.c EVERY_CONTEXT NO_THREAD)
gltap_add_rig_test(faults-libjpeg SOURCES libjpeg.c OLD_GL)
if(GLTAP_HAVE_CUDA)
    find_package(CUDAToolkit REQUIRED)
endif()
foreach(program test-faults-resources test-faults-libjpeg)
    target_sources(${program} PRIVATE wrapped.c gltap-wrapped.o)
    target_link_libraries(${program} PRIVATE ${CMAKE_DL_LIBS}
                          $<$<BOOL:${GLTAP_HAVE_CUDA}>:CUDA::cudart_static>)
    add_dependencies(${program} gltap-wrapped)
endforeach()
