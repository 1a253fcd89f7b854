if(NOT GLTAP_BUILD_PROGRAMS)
    return()
endif()

include_directories(.. ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)

gltap_add_test(pulse-mixer SOURCES mixer.c ${PROJECT_SOURCE_DIR}/src/tools/record/mixer.c
               LIBRARIES m)

if(NOT GLTAP_HAVE_FFMPEG)
    gltap_add_skip(pulse "sound needs FFmpeg, and this build has none")
    return()
endif()

gltap_add_test(pulse-refusals SOURCES refusals.c LIBRARIES gltap-test-child)
target_compile_definitions(test-pulse-refusals PRIVATE HAS_PULSE=$<BOOL:${GLTAP_HAVE_PULSE}>)
add_dependencies(test-pulse-refusals gltap-program)

if(NOT GLTAP_HAVE_PULSE)
    gltap_add_skip(pulse-servers "this build has no libpulse")
    return()
endif()

pkg_check_modules(pulse_simple REQUIRED IMPORTED_TARGET libpulse-simple)
add_executable(pulse-flash flash.c ../hook/stage.c)
target_link_libraries(pulse-flash PRIVATE hook-picture PkgConfig::pulse_simple m ${CMAKE_DL_LIBS})
if(GLTAP_SANITIZE)
    target_link_libraries(pulse-flash PRIVATE gltap-test-sanitized)
endif()
gltap_warnings(pulse-flash)

add_executable(test-pulse-servers servers.c track.c)
target_link_libraries(test-pulse-servers PRIVATE PkgConfig::cmocka hook-video m)
gltap_warnings(test-pulse-servers)
add_dependencies(test-pulse-servers gltap-program pulse-flash)
foreach(server pulseaudio pipewire)
    gltap_add_run(pulse-${server} WINDOW LABELS servers COMMAND
                  ${CMAKE_CURRENT_SOURCE_DIR}/server.sh ${server} $<TARGET_FILE:test-pulse-servers>)
endforeach()
