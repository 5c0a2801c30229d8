# Warnings, symbol hiding, and the compilation of kernels once per instruction set.

function(striate_warnings target)
  if(MSVC)
    target_compile_options(${target} PRIVATE /W3 /utf-8 /permissive- /bigobj
                           $<$<BOOL:${STRIATE_WERROR}>:/WX>)
  else()
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -fno-math-errno
                           $<$<BOOL:${STRIATE_WERROR}>:-Werror>)
  endif()
endfunction()

# Keeps our FFTW from meeting another copy in the process, such as pyFFTW's.
function(striate_hide_archives target)
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL)
  endif()
endfunction()

function(striate_add_kernels target)
  include(CheckCXXSourceCompiles)
  check_cxx_source_compiles("
    #if !(defined(__x86_64__) || defined(_M_X64)) || defined(_M_ARM64EC)
    #error
    #endif
    int main() {}" STRIATE_X86_64)

  # The baseline comes first: of an inline function's copies, linkers keep the first.
  set(levels baseline)
  if(STRIATE_X86_64)
    list(APPEND levels avx2 avx512)
    target_compile_definitions(${target} PRIVATE STRIATE_X86_64)
  endif()
  if(MSVC)
    set(avx2_flags /arch:AVX2)
    set(avx512_flags /arch:AVX512)
  else()
    set(avx2_flags -mavx2 -mfma)
    set(avx512_flags ${avx2_flags} -mavx512f -mavx512cd -mavx512dq -mavx512bw -mavx512vl)
  endif()

  foreach(level IN LISTS levels)
    set(objects ${target}_${level})
    add_library(${objects} OBJECT ${ARGN})
    target_compile_features(${objects} PRIVATE cxx_std_20)
    target_include_directories(${objects} PRIVATE cpp/include cpp/src)
    target_include_directories(${objects} SYSTEM PRIVATE ${XSIMD_INCLUDE})
    target_compile_definitions(${objects} PRIVATE STRIATE_LEVEL=${level}
                               $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
    target_compile_options(${objects} PRIVATE ${${level}_flags})
    if(NOT MSVC)
      target_compile_options(${objects} PRIVATE -ffp-contract=fast)
    endif()
    striate_warnings(${objects})
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${objects}>)
  endforeach()
endfunction()
