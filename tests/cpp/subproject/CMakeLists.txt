# A host that builds Striate as part of itself, with settings that must not reach the library.
cmake_minimum_required(VERSION 3.24)
project(host LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(FFTW_LIBRARY the-hosts-own CACHE STRING "")
add_compile_options(-ffast-math)
add_subdirectory(../../.. striate EXCLUDE_FROM_ALL)
if(CMAKE_BUILD_TYPE)
  message(FATAL_ERROR "Striate changed its host's build type")
endif()

add_executable(host host.cpp)
target_link_libraries(host PRIVATE striate::striate)
