cmake_minimum_required(VERSION 3.24)
project(filter_frames LANGUAGES CXX)

find_package(striate 0.1 REQUIRED)
find_package(OpenCV REQUIRED COMPONENTS core videoio)

add_executable(filter_frames filter_frames.cpp)
target_link_libraries(filter_frames PRIVATE striate::striate opencv_core opencv_videoio)
