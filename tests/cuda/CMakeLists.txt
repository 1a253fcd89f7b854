gltap_add_test(cuda-processes SOURCES processes.c LIBRARIES gltap-test-rig)

if(GLTAP_HAVE_CUDA)
    find_package(CUDAToolkit REQUIRED)
    foreach(part application choice frames memory streams)
        gltap_add_test(cuda-${part} SOURCES ${part}.c gpu.c LABELS gpu
                       LIBRARIES gltap-test-rig CUDA::cudart_static ${CMAKE_DL_LIBS})
    endforeach()
else()
    foreach(part application choice frames memory streams)
        gltap_add_skip(cuda-${part} "built without CUDA")
    endforeach()
endif()
