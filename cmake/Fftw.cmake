# Builds the target striate_fftw from FFTW's source archive: single precision, with the SIMD
# codelets chosen at run time. FFTW's own CMake project cannot give that: it compiles every file
# for the widest instruction set, and has no NEON.

set(STRIATE_FFTW_VERSION 3.3.10)
set(STRIATE_FFTW_URL https://www.fftw.org/fftw-${STRIATE_FFTW_VERSION}.tar.gz
    CACHE STRING "FFTW's source archive: an address or a file")
message(STATUS "Building FFTW from ${STRIATE_FFTW_URL}")
FetchContent_Declare(striate_fftw URL ${STRIATE_FFTW_URL} SOURCE_SUBDIR sources-only
  URL_HASH SHA256=56c932549852cddcfafdab3820b0200c7742675be92179e59e6215b340e26467)
FetchContent_MakeAvailable(striate_fftw)

function(striate_add_fftw root)
  set(folders api kernel simd-support reodft dft dft/scalar dft/scalar/codelets
              rdft rdft/scalar rdft/scalar/r2cb rdft/scalar/r2cf rdft/scalar/r2r)
  if(STRIATE_X86_64)
    list(APPEND folders dft/simd/sse2 rdft/simd/sse2 dft/simd/avx rdft/simd/avx)
    file(GLOB wide ${root}/dft/simd/avx/*.c ${root}/rdft/simd/avx/*.c)
    set_source_files_properties(${wide} PROPERTIES COMPILE_OPTIONS "${STRIATE_FLAGS_avx}")
  elseif(STRIATE_ARM64)
    list(APPEND folders dft/simd/neon rdft/simd/neon)
    # Every ARM64 CPU has NEON. These names would have it probed for, with a 32-bit instruction.
    set_source_files_properties(${root}/simd-support/neon.c PROPERTIES
                                COMPILE_OPTIONS "-Uunix;-Ulinux")
  endif()
  list(TRANSFORM folders REPLACE ".+" "${root}/\\0/*.c")
  file(GLOB sources ${folders})

  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/fftw-config.h.in fftw/config.h @ONLY)
  add_library(striate_fftw STATIC ${sources})
  target_include_directories(striate_fftw PRIVATE ${PROJECT_BINARY_DIR}/fftw ${root})
  target_compile_options(striate_fftw PRIVATE -w ${STRIATE_OPTIMISE})
endfunction()

striate_add_fftw(${striate_fftw_SOURCE_DIR})
set(STRIATE_FFTW_INCLUDE ${striate_fftw_SOURCE_DIR}/api)
