cmake_minimum_required(VERSION 3.24)
project(timings LANGUAGES CXX)

find_package(striate REQUIRED)

add_executable(timings timings.cpp)
target_link_libraries(timings PRIVATE striate::striate)
