# Each dependency comes from the first of: an installed copy; apt, unpacked into the build tree
# without root (STRIATE_APT); its upstream archive, checked against a pinned hash.

include(FetchContent)
find_package(Threads REQUIRED)

set(STRIATE_APT_ROOT ${PROJECT_BINARY_DIR}/apt)

# Unpacks a Debian package under STRIATE_APT_ROOT. A failure leaves the next source to be tried.
function(striate_unpack package)
  find_program(APT_GET apt-get)
  if(NOT STRIATE_APT OR NOT APT_GET OR CMAKE_CROSSCOMPILING)
    return()
  endif()
  message(STATUS "Unpacking ${package} from apt into ${STRIATE_APT_ROOT} (-DSTRIATE_APT=OFF skips this)")
  set(apt ${APT_GET} -qq -o Dir::State::Lists=${STRIATE_APT_ROOT}/lists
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

# Sets `result` to the include directory of a header-only library.
function(striate_find_headers result name header package url sha256)
  set(search ${header} PATHS ${STRIATE_APT_ROOT}/usr/include PATH_SUFFIXES eigen3)
  find_path(${result} ${search})
  if(NOT ${result})
    striate_unpack(${package})
    find_path(${result} ${search})
  endif()
  if(NOT ${result})
    message(STATUS "Downloading ${url}")
    FetchContent_Declare(${name} URL ${url} URL_HASH SHA256=${sha256} SOURCE_SUBDIR headers-only)
    FetchContent_MakeAvailable(${name})
    find_path(${result} ${header} PATHS ${${name}_SOURCE_DIR} PATH_SUFFIXES include
              NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH REQUIRED)
  endif()
endfunction()

striate_find_headers(XSIMD_INCLUDE xsimd xsimd/xsimd.hpp libxsimd-dev
  https://github.com/xtensor-stack/xsimd/archive/refs/tags/13.2.0.tar.gz
  edd8cd3d548c185adc70321c53c36df41abe64c1fe2c67bc6d93c3ecda82447a)
striate_find_headers(EIGEN_INCLUDE eigen Eigen/Core libeigen3-dev
  https://gitlab.com/libeigen/eigen/-/archive/3.4.0/eigen-3.4.0.tar.gz
  8586084f71f9bde545ee7fa6d00288b264a2b7ac3607b974e54d13e7162c1c72)
if(STRIATE_TESTS)
  striate_find_headers(DOCTEST_INCLUDE doctest doctest/doctest.h doctest-dev
    https://github.com/doctest/doctest/archive/refs/tags/v2.4.11.tar.gz
    632ed2c05a7f53fa961381497bf8069093f0d6628c5f26286161fbd32a560186)
endif()

macro(striate_find_fftw)
  find_path(FFTW_INCLUDE fftw3.h PATHS ${STRIATE_APT_ROOT}/usr/include)
  find_library(FFTW_LIBRARY ${CMAKE_STATIC_LIBRARY_PREFIX}fftw3f${CMAKE_STATIC_LIBRARY_SUFFIX}
               PATHS ${STRIATE_APT_ROOT}/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
endmacro()

# FFTW's own ENABLE_AVX2 would compile all of it for AVX2, so only SSE2 is switched on.
function(striate_build_fftw)
  set(STRIATE_FFTW_URL https://www.fftw.org/fftw-3.3.10.tar.gz CACHE STRING "FFTW's source archive")
  message(STATUS "Building FFTW from ${STRIATE_FFTW_URL}")
  set(CMAKE_POLICY_VERSION_MINIMUM 3.5)
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
  set(BUILD_SHARED_LIBS OFF)
  set(BUILD_TESTS OFF)
  set(DISABLE_FORTRAN ON)
  set(ENABLE_FLOAT ON)
  set(ENABLE_SSE2 ON)
  FetchContent_Declare(fftw URL ${STRIATE_FFTW_URL} SOURCE_SUBDIR added-below
    URL_HASH SHA256=56c932549852cddcfafdab3820b0200c7742675be92179e59e6215b340e26467)
  FetchContent_MakeAvailable(fftw)
  add_subdirectory(${fftw_SOURCE_DIR} ${fftw_BINARY_DIR} EXCLUDE_FROM_ALL)
  set(FFTW_INCLUDE ${fftw_SOURCE_DIR}/api PARENT_SCOPE)
  set(FFTW_LIBRARY fftw3f PARENT_SCOPE)
endfunction()

striate_find_fftw()
if(NOT FFTW_INCLUDE OR NOT FFTW_LIBRARY)
  striate_unpack(libfftw3-dev)
  striate_find_fftw()
endif()
if(NOT FFTW_INCLUDE OR NOT FFTW_LIBRARY)
  striate_build_fftw()
endif()
