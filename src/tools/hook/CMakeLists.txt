# What `gltap record` loads into a program. Both modules go in a folder of their own, lib/gltap.
find_package(Threads REQUIRED)

add_library(gltap-hook MODULE functions.c symbols.c watch.c)
target_compile_definitions(gltap-hook PRIVATE CAPTURE_FILE="$<TARGET_FILE_NAME:gltap-capture>")
target_include_directories(gltap-hook PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(gltap-hook PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(gltap-hook gltap-capture)
# dlsym must end in a jump.
set_source_files_properties(symbols.c PROPERTIES COMPILE_OPTIONS "-O2;-foptimize-sibling-calls")
# It enters shells, and runs while a sanitizer's runtime is still starting.
target_compile_options(gltap-hook PRIVATE -fno-sanitize=all)
target_link_options(gltap-hook PRIVATE -fno-sanitize=all)

# The library's objects and not the library, of which the program may have another version.
add_library(gltap-capture MODULE capture.c sender.c turn.c window.c ${GLTAP_TAP_OBJECTS})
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
