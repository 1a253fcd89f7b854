find_package(Threads REQUIRED)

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

string(TOUPPER "${GLTAP_CUDA}" cuda_choice)
if(cuda_choice STREQUAL AUTO)
    find_package(CUDAToolkit 12 QUIET)
elseif(GLTAP_CUDA)
    find_package(CUDAToolkit 12 REQUIRED)
endif()
if(GLTAP_CUDA AND CUDAToolkit_FOUND)
    set(GLTAP_HAVE_CUDA ON CACHE INTERNAL "")
else()
    set(GLTAP_HAVE_CUDA OFF CACHE INTERNAL "")
endif()
message(STATUS "gltap: CUDA methods ${GLTAP_HAVE_CUDA}")

set(extensions
    GL_ANGLE_pack_reverse_row_order GL_ARB_buffer_storage GL_ARB_compute_shader
    GL_ARB_direct_state_access GL_ARB_get_texture_sub_image GL_ARB_multi_bind GL_ARB_robustness
    GL_ARB_separate_shader_objects GL_ARB_shader_image_load_store
    GL_ARB_shader_storage_buffer_object GL_ARB_shader_subroutine GL_ARB_sparse_buffer
    GL_ARB_tessellation_shader GL_ARB_texture_cube_map_array GL_ARB_transform_feedback2
    GL_ARB_viewport_array GL_EXT_buffer_storage GL_EXT_draw_buffers_indexed GL_EXT_geometry_shader
    GL_EXT_memory_object GL_EXT_memory_object_fd GL_EXT_multisampled_render_to_texture
    GL_EXT_robustness GL_EXT_sRGB_write_control GL_EXT_texture_cube_map_array
    GL_EXT_window_rectangles GL_KHR_debug GL_KHR_robustness GL_MESA_framebuffer_flip_y
    GL_MESA_pack_invert GL_NV_read_depth GL_NV_read_depth_stencil GL_NV_read_stencil
    GL_NV_viewport_array GL_OES_draw_buffers_indexed GL_OES_geometry_shader
    GL_OES_texture_cube_map_array GL_OES_texture_storage_multisample_2d_array GL_OES_viewport_array)
list(JOIN extensions , extensions)
gltap_add_glad(gltap_glad --api gl:compatibility=4.6,gles2=3.2 --merge --extensions ${extensions}
               c --mx --alias)
# The loader's only global names. Renamed, they cannot meet the application's own GLAD.
set(glad_names gladLoadGLContext gladLoadGLContextUserPtr gladLoadGLES2Context
    gladLoadGLES2ContextUserPtr)
list(TRANSFORM glad_names REPLACE ".+" "\\0=gltap_\\0")
target_compile_definitions(gltap_glad PUBLIC ${glad_names} PRIVATE GLTAP_COMPILING_GLAD)
target_compile_options(gltap_glad PRIVATE -include ${CMAKE_CURRENT_SOURCE_DIR}/gl/glad_compare.h)

add_subdirectory(cpu)

add_library(gltap
    gl/buffer.c gl/driver.c gl/framebuffer.c gl/guard.c gl/image.c gl/pack.c gl/probe.c
    gl/programs.c gl/read.c gl/texel.c gl/texture.c
    method/link.c method/pbo_copy.c method/persistent.c method/readpixels.c
    platform/context.c platform/egl.c platform/error.c platform/glx.c platform/posix.c
    ring/layout.c ring/ring.c
    tap/callbacks.c tap/choose.c tap/config.c tap/consume.c tap/job.c tap/life.c tap/names.c
    tap/pace.c tap/pump.c tap/submit.c tap/worker.c)
add_library(gltap::gltap ALIAS gltap)
target_include_directories(gltap SYSTEM PRIVATE ${header_folders})
gltap_warnings(gltap STRICT)
gltap_embed(gltap ../shaders/pack.comp ../shaders/parameters.glsl ../shaders/pixels.glsl
            ../shaders/scale.comp ../shaders/source.glsl ../shaders/tally.comp)
target_include_directories(gltap PRIVATE .
                           PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(gltap PRIVATE $<BUILD_INTERFACE:gltap_cpu> $<BUILD_INTERFACE:gltap_glad>
                      Threads::Threads ${CMAKE_DL_LIBS} m)
set_target_properties(gltap PROPERTIES VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR})

if(GLTAP_HAVE_CUDA)
    target_sources(gltap PRIVATE method/cuda.c method/cuda_map.c method/cuda_shared.c)
    target_link_libraries(gltap PRIVATE CUDA::cudart_static)
    # An application that fetched the static library links this from its own folder.
    set_target_properties(CUDA::cudart_static PROPERTIES IMPORTED_GLOBAL ON)
else()
    target_sources(gltap PRIVATE method/cuda_absent.c)
endif()

include(device/sources.cmake)

get_target_property(kind gltap TYPE)
if(kind STREQUAL SHARED_LIBRARY)
    # nodelete: Xlib keeps a close hook of ours for as long as a display lives.
    target_link_options(gltap PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,nodelete)
endif()
