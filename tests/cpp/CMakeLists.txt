set(STRIATE_TEST_LEVELS ${STRIATE_LEVELS} CACHE STRING "The SIMD levels at which the tests run")

# striate_tests checks results against formulas; striate_driver checks every call's manners.
file(GLOB tests CONFIGURE_DEPENDS *.cpp)
file(GLOB driver CONFIGURE_DEPENDS driver/*.cpp)
list(FILTER tests EXCLUDE REGEX "/main.cpp$")
add_library(striate_doctest OBJECT main.cpp)
target_include_directories(striate_doctest SYSTEM PUBLIC ${STRIATE_DOCTEST_INCLUDE})
target_compile_definitions(striate_doctest PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS
                           DOCTEST_CONFIG_USE_STD_HEADERS)
target_link_libraries(striate_doctest PRIVATE striate)
target_compile_features(striate_doctest PUBLIC cxx_std_20)
if(NOT MSVC)
  target_compile_options(striate_doctest PRIVATE -O0)
endif()

foreach(suite tests driver)
  set(program striate_${suite})
  add_executable(${program} ${${suite}})
  target_link_libraries(${program} PRIVATE striate striate_doctest Threads::Threads)
  striate_compile_options(${program})
  if(NOT MSVC)
    target_compile_options(${program} PRIVATE -O1)  # the work is in the library
  endif()
  if(STRIATE_PRECOMPILE)
    target_precompile_headers(${program} PRIVATE <doctest/doctest.h> <complex> <functional>
                              <memory> <random> <thread> <vector>)
  endif()
  if(WIN32)  # beside the DLL
    set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  endif()
  foreach(level IN LISTS STRIATE_TEST_LEVELS)
    add_test(NAME ${suite}_${level} COMMAND ${program})
    set_tests_properties(${suite}_${level} PROPERTIES ENVIRONMENT STRIATE_SIMD=${level}
                         SKIP_RETURN_CODE 77)  # a level that the CPU lacks
  endforeach()
endforeach()

if(STRIATE_FFTW)
  target_link_libraries(striate_driver PRIVATE striate_fftw)
  target_include_directories(striate_driver SYSTEM PRIVATE ${STRIATE_FFTW_INCLUDE})
else()
  target_compile_definitions(striate_driver PRIVATE STRIATE_NO_FFTW)
  add_test(NAME no_fftw COMMAND ${CMAKE_COMMAND} -DLIBRARY=$<TARGET_FILE:striate>
           -P ${CMAKE_CURRENT_SOURCE_DIR}/no_fftw.cmake)
endif()

add_test(NAME type_names COMMAND ${CMAKE_COMMAND} -DSOURCES=${PROJECT_SOURCE_DIR}/cpp
         -P ${CMAKE_CURRENT_SOURCE_DIR}/type_names.cmake)

if(BUILD_SHARED_LIBS AND CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  set(library $<TARGET_FILE:striate>)
endif()
add_test(NAME interface COMMAND ${CMAKE_COMMAND} -DHEADERS=${PROJECT_SOURCE_DIR}/cpp/include/striate
         -DLIBRARY=${library} -DNM=${CMAKE_NM} -P ${CMAKE_CURRENT_SOURCE_DIR}/interface.cmake)
