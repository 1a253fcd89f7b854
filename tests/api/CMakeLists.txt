# What the tests of behaviour share, here and in context/, cuda/ and faults/.
add_library(gltap-test-rig STATIC consumer.c process.c rig.c scene.c shim.c)
target_link_libraries(gltap-test-rig PUBLIC gltap::test-support)
gltap_warnings(gltap-test-rig)

# gltap_add_rig_test(NAME [EVERY_CONTEXT] [NO_THREAD] options of gltap_add_test)
# The plain run is on EGL with a core context.
#   EVERY_CONTEXT  adds compatibility and GLES, each also on old drivers, and all three on GLX
#   NO_THREAD      adds a run in which no tap has a thread
function(gltap_add_rig_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "EVERY_CONTEXT;NO_THREAD" "" "SOURCES;LIBRARIES;LABELS")
    if(arg_EVERY_CONTEXT)
        set(old_gl OLD_GL)
    endif()
    gltap_add_test(${name} ${arg_UNPARSED_ARGUMENTS} ${old_gl} SOURCES ${arg_SOURCES}
                   LIBRARIES gltap-test-rig ${arg_LIBRARIES} LABELS ${arg_LABELS})
    if(arg_NO_THREAD)
        gltap_add_run(${name}-no-thread COMMAND test-${name} no-thread LABELS ${arg_LABELS})
    endif()
    if(arg_EVERY_CONTEXT)
        foreach(api compatibility gles)
            gltap_add_run(${name}-${api} COMMAND test-${name} ${api} OLD_GL)
        endforeach()
        foreach(api core compatibility gles)
            gltap_add_run(${name}-glx-${api} COMMAND test-${name} glx ${api} WINDOW)
        endforeach()
    endif()
endfunction()

gltap_add_rig_test(api-arguments SOURCES arguments.c OLD_GL)
foreach(part callbacks concurrent delivery ending)
    gltap_add_rig_test(api-${part} SOURCES ${part}.c NO_THREAD LABELS tsan)
endforeach()
foreach(part delta steady)
    gltap_add_rig_test(api-${part} SOURCES ${part}.c NO_THREAD)
    gltap_add_run(api-${part}-gles COMMAND test-api-${part} gles)
endforeach()
gltap_add_run(api-concurrent-glx COMMAND test-api-concurrent glx WINDOW)
