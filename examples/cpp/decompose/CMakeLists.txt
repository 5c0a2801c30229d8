cmake_minimum_required(VERSION 3.24)
project(decompose LANGUAGES CXX)

find_package(striate 0.1 REQUIRED)

add_executable(decompose decompose.cpp)
target_link_libraries(decompose PRIVATE striate::striate)
