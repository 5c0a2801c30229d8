file(GLOB tests CONFIGURE_DEPENDS *.cpp)
add_executable(striate_tests ${tests})
target_link_libraries(striate_tests PRIVATE striate Threads::Threads)
target_include_directories(striate_tests SYSTEM PRIVATE ${STRIATE_DOCTEST_INCLUDE})
striate_compile_options(striate_tests)
if(NOT MSVC)
  target_compile_options(striate_tests PRIVATE -O1)  # the work is in the library
endif()

# A level that the CPU lacks runs as the best one that it has.
foreach(level IN LISTS STRIATE_LEVELS)
  add_test(NAME cpp_${level} COMMAND striate_tests)
  set_tests_properties(cpp_${level} PROPERTIES ENVIRONMENT STRIATE_SIMD=${level})
endforeach()
