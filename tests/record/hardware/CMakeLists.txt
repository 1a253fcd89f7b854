if(NOT GLTAP_HAVE_FFMPEG)
    gltap_add_skip(record-hardware "this build has no FFmpeg")
    return()
endif()

gltap_add_test(record-hardware-options SOURCES options.c
               LIBRARIES gltap-test-judge PkgConfig::gltap_ffmpeg ${CMAKE_DL_LIBS})

find_file(GLTAP_NVCODEC_LOADER ffnvcodec/dynlink_loader.h DOC "From FFmpeg's nv-codec-headers")
find_file(GLTAP_VA_HEADER va/va_drm.h DOC "From libva")
if(NOT GLTAP_NVCODEC_LOADER OR NOT GLTAP_VA_HEADER)
    gltap_add_skip(record-hardware "it needs libffmpeg-nvenc-dev and libva-dev")
    return()
endif()

# FFmpeg loads NVIDIA's libraries by name, and so gets the stand-ins that the test has linked. They
# stay out of lib/, where every other program would find them.
add_library(gltap-stand-in SHARED pcm.c stand_in.c va.c)
add_library(gltap-stand-in-cuda SHARED cuda.c)
add_library(gltap-stand-in-nvenc SHARED nvenc.c)
set_target_properties(gltap-stand-in-cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
set_target_properties(gltap-stand-in-nvenc PROPERTIES OUTPUT_NAME nvidia-encode SOVERSION 1)
target_link_libraries(gltap-stand-in-cuda PRIVATE gltap-stand-in)
target_link_libraries(gltap-stand-in-nvenc PRIVATE gltap-stand-in)
set(stand_ins gltap-stand-in-cuda gltap-stand-in-nvenc gltap-stand-in)
foreach(library IN LISTS stand_ins)
    set_target_properties(${library} PROPERTIES C_VISIBILITY_PRESET default
                          LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    gltap_warnings(${library})
    target_compile_options(${library} PRIVATE -Wno-unused-parameter)
endforeach()

# FFmpeg refuses a libcuda that lacks any function on its list, even one that it never calls.
file(READ ${GLTAP_NVCODEC_LOADER} loader)
string(REGEX MATCHALL "\"cu[A-Z][A-Za-z0-9_]*" functions "${loader}")
# These are on the list of FFmpeg 9.0, which may be built from newer headers than the system's.
foreach(function ArrayCreate_v2 CtxGetCurrent DeviceGetByPCIBusId DeviceGetPCIBusId
        DriverGetVersion StreamWaitEvent)
    list(APPEND functions "\"cu${function}")
endforeach()
list(REMOVE_DUPLICATES functions)
list(TRANSFORM functions REPLACE "\"(.+)" "UNEXPECTED(\\1)\n")
string(JOIN "" functions ${functions})
configure_file(unexpected.c.in unexpected.c @ONLY)
target_sources(gltap-stand-in-cuda PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/unexpected.c)

gltap_add_test(record-hardware SOURCES drivers.c
               LIBRARIES ${stand_ins} gltap-test-judge PkgConfig::gltap_ffmpeg ${CMAKE_DL_LIBS})
target_link_options(test-record-hardware PRIVATE LINKER:--no-as-needed)
