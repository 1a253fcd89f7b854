# gltap record, as a part of the gltap program.
add_library(gltap_cli_record OBJECT encoder.c frame_log.c intake.c launch.c limits.c process_tree.c
            receiver.c record.c replays.c request.c run.c setup.c stream_notes.c summary.c
            window_notes.c)
gltap_warnings(gltap_cli_record STRICT)
target_link_libraries(gltap_cli_record PRIVATE gltap_drops)

set(GLTAP_HAVE_PULSE OFF CACHE INTERNAL "")
if(GLTAP_PULSE)
    pkg_check_modules(gltap_pulse QUIET IMPORTED_TARGET GLOBAL libpulse>=15)
    string(TOUPPER "${GLTAP_PULSE}" pulse_choice)
    if(TARGET PkgConfig::gltap_pulse)
        set(GLTAP_HAVE_PULSE ON CACHE INTERNAL "")
    elseif(NOT pulse_choice STREQUAL AUTO)
        message(FATAL_ERROR "GLTAP_PULSE needs libpulse 15 or later. Install libpulse-dev, or your "
                            "system's equivalent.")
    endif()
endif()
message(STATUS "gltap: sound by libpulse ${GLTAP_HAVE_PULSE}")
if(GLTAP_HAVE_PULSE)
    target_sources(gltap_cli_record PRIVATE mixer.c pulse.c pulse_input.c pulse_search.c)
    target_link_libraries(gltap_cli_record PRIVATE PkgConfig::gltap_pulse)
else()
    target_sources(gltap_cli_record PRIVATE pulse_absent.c)
endif()

# The program finds the hook from where it is itself, in the build tree and in any prefix.
file(RELATIVE_PATH installed ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/gltap)
set(program_folder ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
if(NOT program_folder)
    set(program_folder ${PROJECT_BINARY_DIR}/src/tools)
endif()
file(RELATIVE_PATH built ${program_folder} ${PROJECT_BINARY_DIR}/lib/gltap)
if(CMAKE_CONFIGURATION_TYPES)
    set(built ../${built}/$<CONFIG>)
endif()
target_compile_definitions(gltap_cli_record PRIVATE
    HOOK_FOLDER_INSTALLED="${installed}" HOOK_FOLDER_BUILT="${built}"
    HOOK_FILE="$<TARGET_FILE_NAME:gltap-hook>" CAPTURE_FILE="$<TARGET_FILE_NAME:gltap-capture>")

find_package(Threads REQUIRED)
target_link_libraries(gltap-program PRIVATE gltap_cli_record gltap_drops Threads::Threads)
add_dependencies(gltap-program gltap-hook gltap-capture)
