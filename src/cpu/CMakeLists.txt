add_library(gltap_cpu OBJECT avx2.c colour.c convert.c cpu.c plain.c samples.c scale.c sse2.c yuv.c)
target_include_directories(gltap_cpu PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
gltap_warnings(gltap_cpu STRICT)
# Without the first, GCC leaves every clamp as a branch. The second keeps results the same on
# processors that can fuse a multiplication with an addition.
target_compile_options(gltap_cpu PRIVATE -fno-trapping-math -ffp-contract=off)
