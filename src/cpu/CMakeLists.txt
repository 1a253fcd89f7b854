add_library(gltap_cpu OBJECT colour.c convert.c cpu.c plain.c samples.c scale.c yuv.c)
target_include_directories(gltap_cpu PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
gltap_warnings(gltap_cpu STRICT)
