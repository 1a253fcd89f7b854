# Somebody else's project.
cmake_minimum_required(VERSION 3.21)
project(application C)

if(GIT_URL)
    include(FetchContent)
    FetchContent_Declare(gltap GIT_REPOSITORY ${GIT_URL} GIT_TAG main)
    FetchContent_MakeAvailable(gltap)
else()
    find_package(gltap ${WANTED_VERSION} REQUIRED)
endif()

add_executable(application main.c)
target_link_libraries(application PRIVATE gltap::gltap EGL GL)

if(TARGET gltap::record)
    add_executable(recording record.c)
    target_link_libraries(recording PRIVATE gltap::record)
endif()
