# Each dependency comes from the first of: an installed copy; apt, unpacked into the build tree
# without root (STRIATE_APT); its upstream archive, checked against a pinned hash.

include(FetchContent)
find_package(Threads REQUIRED)

set(STRIATE_APT_ROOT ${PROJECT_BINARY_DIR}/apt CACHE PATH "Where apt's packages are unpacked")

# Unpacks a Debian package under STRIATE_APT_ROOT. A failure leaves the next source to be tried.
function(striate_unpack package)
  find_program(STRIATE_APT_GET apt-get)
  if(NOT STRIATE_APT OR NOT STRIATE_APT_GET)
    return()
  endif()
  message(STATUS "Unpacking ${package} from apt into ${STRIATE_APT_ROOT} (-DSTRIATE_APT=OFF skips this)")
  set(apt ${STRIATE_APT_GET} -qq -o Dir::State::Lists=${STRIATE_APT_ROOT}/lists
          -o Dir::Cache=${STRIATE_APT_ROOT}/cache -o Debug::NoLocking=1)
  if(NOT EXISTS ${STRIATE_APT_ROOT}/updated)
    file(MAKE_DIRECTORY ${STRIATE_APT_ROOT}/lists/partial ${STRIATE_APT_ROOT}/cache)
    execute_process(COMMAND ${apt} update RESULT_VARIABLE failed ERROR_VARIABLE reason OUTPUT_QUIET)
    if(NOT failed)
      file(TOUCH ${STRIATE_APT_ROOT}/updated)
    endif()
  endif()
  execute_process(COMMAND ${apt} download ${package} WORKING_DIRECTORY ${STRIATE_APT_ROOT}
                  RESULT_VARIABLE failed ERROR_VARIABLE reason)
  if(failed)
    message(STATUS "apt could not supply ${package}: ${reason}")
    return()
  endif()
  file(GLOB archive ${STRIATE_APT_ROOT}/${package}_*.deb)
  execute_process(COMMAND dpkg-deb -x ${archive} ${STRIATE_APT_ROOT} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# As find_path, but passes over an xsimd before 8.1, such as Ubuntu 22.04's, which cannot compile us.
function(striate_find_recent result header)
  find_path(${result} ${header} ${ARGN})
  set(config ${${result}}/xsimd/config/xsimd_config.hpp)
  if(NOT header MATCHES "^xsimd" OR NOT EXISTS ${config})
    return()
  endif()
  file(STRINGS ${config} lines REGEX "define XSIMD_VERSION_M")
  string(REGEX MATCHALL "[0-9]+" numbers "${lines}")
  list(JOIN numbers . found)
  if(found VERSION_LESS 8.1)
    set(passed_over ${${result}})
    unset(${result} CACHE)
    if(NOT passed_over IN_LIST CMAKE_IGNORE_PATH)
      message(STATUS "Passing over xsimd ${found} in ${passed_over}: 8.1 or later is needed")
      list(APPEND CMAKE_IGNORE_PATH ${passed_over})
      striate_find_recent(${result} ${header} ${ARGN})
    endif()
  endif()
endfunction()

# Sets `result` to the include directory of a header-only library.
function(striate_find_headers result name header package url sha256)
  set(only_there PATH_SUFFIXES include include/eigen3 NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
  striate_find_recent(${result} ${header} PATH_SUFFIXES eigen3)
  if(NOT ${result})
    striate_unpack(${package})
    striate_find_recent(${result} ${header} PATHS ${STRIATE_APT_ROOT}/usr ${only_there})
  endif()
  if(NOT ${result})
    message(STATUS "Downloading ${url}")
    FetchContent_Declare(${name} URL ${url} URL_HASH SHA256=${sha256} SOURCE_SUBDIR headers-only)
    FetchContent_MakeAvailable(${name})
    find_path(${result} ${header} PATHS ${${name}_SOURCE_DIR} ${only_there} REQUIRED)
  endif()
endfunction()

striate_find_headers(STRIATE_XSIMD_INCLUDE striate_xsimd xsimd/xsimd.hpp libxsimd-dev
  https://github.com/xtensor-stack/xsimd/archive/refs/tags/13.2.0.tar.gz
  edd8cd3d548c185adc70321c53c36df41abe64c1fe2c67bc6d93c3ecda82447a)
# This header came with Eigen 3.4.
striate_find_headers(STRIATE_EIGEN_INCLUDE striate_eigen Eigen/src/Core/Reshaped.h libeigen3-dev
  https://gitlab.com/libeigen/eigen/-/archive/3.4.0/eigen-3.4.0.tar.gz
  8586084f71f9bde545ee7fa6d00288b264a2b7ac3607b974e54d13e7162c1c72)
if(STRIATE_TESTS)
  striate_find_headers(STRIATE_DOCTEST_INCLUDE striate_doctest doctest/doctest.h doctest-dev
    https://github.com/doctest/doctest/archive/refs/tags/v2.4.11.tar.gz
    632ed2c05a7f53fa961381497bf8069093f0d6628c5f26286161fbd32a560186)
endif()

if(NOT STRIATE_FFTW)
  return()
endif()

macro(striate_find_fftw)
  find_path(STRIATE_FFTW_INCLUDE fftw3.h PATHS ${STRIATE_APT_ROOT}/usr/include)
  find_library(STRIATE_FFTW_LIBRARY
               ${CMAKE_STATIC_LIBRARY_PREFIX}fftw3f${CMAKE_STATIC_LIBRARY_SUFFIX}
               PATHS ${STRIATE_APT_ROOT}/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
endmacro()

if(NOT STRIATE_BUILD_FFTW)
  striate_find_fftw()
  if((NOT STRIATE_FFTW_INCLUDE OR NOT STRIATE_FFTW_LIBRARY) AND NOT CMAKE_CROSSCOMPILING)
    striate_unpack(libfftw3-dev)
    striate_find_fftw()
  endif()
endif()
if(STRIATE_BUILD_FFTW OR NOT STRIATE_FFTW_INCLUDE OR NOT STRIATE_FFTW_LIBRARY)
  include(${CMAKE_CURRENT_LIST_DIR}/Fftw.cmake)
else()
  add_library(striate_fftw UNKNOWN IMPORTED)
  set_target_properties(striate_fftw PROPERTIES IMPORTED_LOCATION ${STRIATE_FFTW_LIBRARY})
endif()
