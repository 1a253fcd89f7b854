# What `gltap record` loads into a program. Both modules go in a folder of their own, lib/gltap.
find_package(Threads REQUIRED)

add_library(gltap-hook MODULE dlsym.c functions.c natives.c symbols.c watch.c)
target_compile_definitions(gltap-hook PRIVATE CAPTURE_FILE="$<TARGET_FILE_NAME:gltap-capture>")
target_include_directories(gltap-hook PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(gltap-hook PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(gltap-hook gltap-capture)
# dlsym must end in a jump.
set_source_files_properties(dlsym.c symbols.c PROPERTIES
                            COMPILE_OPTIONS "-O2;-foptimize-sibling-calls")
# No sanitizers: the hook is loaded into shells, and runs while a sanitizer is still starting.
target_compile_options(gltap-hook PRIVATE -fno-sanitize=all)
target_link_options(gltap-hook PRIVATE -fno-sanitize=all)

# A private copy of the library, without device/. The program may link another version of gltap.
add_library(gltap-capture MODULE capture.c frame_size.c sender.c slots.c underway.c window.c
            window_list.c window_owner.c x_server.c ${GLTAP_TAP_OBJECTS})
target_include_directories(gltap-capture PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_include_directories(gltap-capture SYSTEM PRIVATE ${GLTAP_EGL_egl_h} ${GLTAP_GL_glx_h})
target_link_libraries(gltap-capture PRIVATE Threads::Threads ${CMAKE_DL_LIBS} m
                      $<$<BOOL:${GLTAP_HAVE_CUDA}>:CUDA::cudart_static>)
if(GLTAP_HAVE_CUDA)
    find_package(CUDAToolkit REQUIRED QUIET)
endif()
target_link_options(gltap-capture PRIVATE LINKER:-z,nodelete
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/capture.map)

foreach(module gltap-hook gltap-capture)
    gltap_warnings(${module} STRICT)
    target_include_directories(${module} PRIVATE ${PROJECT_SOURCE_DIR}/src)
    set_target_properties(${module} PROPERTIES PREFIX ""
                          LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gltap)
endforeach()
