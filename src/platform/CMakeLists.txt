# What every library and program may link.
gltap_add_part(gltap_platform cpus.c error.c file.c library.c median.c posix.c renderer.c)
set_source_files_properties(file.c PROPERTIES COMPILE_DEFINITIONS _FILE_OFFSET_BITS=64)

# Headers only: the library links none of these.
foreach(header EGL/egl.h GL/glx.h X11/Xlibint.h)
    string(MAKE_C_IDENTIFIER "GLTAP_${header}" folder)
    find_path(${folder} ${header})
    mark_as_advanced(${folder})
    if(NOT ${folder})
        message(FATAL_ERROR "gltap needs ${header}. Install libegl-dev, libgl-dev, libglx-dev and "
                            "libx11-dev, or your system's equivalents.")
    endif()
    list(APPEND header_folders ${${folder}})
endforeach()

# What libgltap alone has: public calls, window systems and CUDA.
gltap_add_part(gltap_platform_core clock.c context.c cuda_process.c egl.c glx.c last_error.c memory.c)
target_include_directories(gltap_platform_core SYSTEM PRIVATE ${header_folders})
if(GLTAP_HAVE_CUDA)
    target_sources(gltap_platform_core PRIVATE cuda.c)
    target_link_libraries(gltap_platform_core PRIVATE CUDA::cudart_static)
endif()
