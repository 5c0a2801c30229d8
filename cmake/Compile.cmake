# Compiler options, and the compilation of kernels once per instruction set.

include(CheckCXXSourceCompiles)

# The compiler is asked because CMAKE_SYSTEM_PROCESSOR names the host in a macOS cross build.
function(striate_check_target result condition)
  check_cxx_source_compiles("#if !(${condition})\n#error\n#endif\nint main() {}" ${result})
endfunction()
striate_check_target(STRIATE_X86_64
                     "(defined(__x86_64__) || defined(_M_X64)) && !defined(_M_ARM64EC)")
striate_check_target(STRIATE_ARM64 "defined(__aarch64__)")

if(MSVC)
  set(STRIATE_FLAGS_avx /arch:AVX)
  set(STRIATE_FLAGS_avx2 /arch:AVX2)
  set(STRIATE_FLAGS_avx512 /arch:AVX512)
  set(STRIATE_FLAGS_fuse $<IF:$<CXX_COMPILER_ID:Clang>,/clang:-ffp-contract=fast,/fp:contract>)
else()
  set(STRIATE_FLAGS_fuse -ffp-contract=fast)
  if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # GCC spills wide vectors as if Windows aligned the stack for them (GCC bug 54412).
    set(unaligned_spills -Wa,-muse-unaligned-vector-move)
  endif()
  set(STRIATE_FLAGS_avx -mavx ${unaligned_spills})
  set(STRIATE_FLAGS_avx2 -mavx2 -mfma ${unaligned_spills})
  set(STRIATE_FLAGS_avx512 ${STRIATE_FLAGS_avx2}
                           -mavx512f -mavx512cd -mavx512dq -mavx512bw -mavx512vl)
  if(NOT PROJECT_IS_TOP_LEVEL)
    # A host's missing build type must not slow the kernels, nor its -ffast-math hide a NaN.
    set(STRIATE_OPTIMISE $<$<CONFIG:>:-O3> -fno-fast-math)
  endif()
endif()

function(striate_compile_options target)
  if(MSVC)
    # 4244, 4267 and 4305 are -Wconversion, which is off for the other compilers too.
    target_compile_options(${target} PRIVATE /W3 /wd4244 /wd4267 /wd4305 /utf-8 /permissive-
                           /bigobj $<$<BOOL:${STRIATE_WERROR}>:/WX>)
    target_compile_definitions(${target} PRIVATE NOMINMAX _CRT_SECURE_NO_WARNINGS)
  else()
    target_compile_options(${target} PRIVATE ${STRIATE_OPTIMISE} -Wall -Wextra -Wpedantic -Wshadow
                           -fno-math-errno $<$<BOOL:${STRIATE_WERROR}>:-Werror>)
    if(STRIATE_ARM64 AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
      target_compile_options(${target} PRIVATE -Wno-psabi)  # notes on GCC 10's ABI, in xsimd
    endif()
  endif()
endfunction()

# Exports only the symbols that match the patterns. This keeps our FFTW and standard templates from
# meeting other copies in the process, such as pyFFTW's. A DLL exports only what is marked.
function(striate_export_only target)
  if(APPLE)
    list(TRANSFORM ARGN PREPEND LINKER:-exported_symbol,_ OUTPUT_VARIABLE options)
    target_link_options(${target} PRIVATE ${options})
  elseif(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
    file(CONFIGURE OUTPUT ${script} CONTENT "{ global: ${ARGN}; local: *; };\n")
    target_link_options(${target} PRIVATE LINKER:--version-script=${script})
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
  endif()
endfunction()

# Under STRIATE_UNITY, compiles the sources of each layer (a folder of cpp/src) as one file, which
# reads the heavy headers once. Names local to a file must therefore be unique within its layer.
function(striate_unite target)
  if(NOT STRIATE_UNITY)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # GCC takes an included source file for a header, and warns about its anonymous namespace.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  foreach(source IN LISTS ARGN)
    file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR}/cpp ${source})
    string(REGEX REPLACE "^(src/)?([a-z_]+)/.*" "\\2" layer ${path})
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${layer})
  endforeach()
endfunction()

function(striate_add_kernels target)
  # The baseline comes first: of an inline function's copies, linkers keep the first.
  set(levels baseline)
  if(STRIATE_X86_64 AND STRIATE_DISPATCH)
    list(APPEND levels ${STRIATE_X86_LEVELS})
    target_compile_definitions(${target} PRIVATE STRIATE_X86_64)
    if(avx512 IN_LIST levels)
      target_compile_definitions(${target} PRIVATE STRIATE_AVX512)
    endif()
  endif()
  set(STRIATE_LEVELS ${levels} PARENT_SCOPE)

  foreach(level IN LISTS levels)
    set(objects ${target}_${level})
    add_library(${objects} OBJECT ${ARGN})
    target_compile_features(${objects} PRIVATE cxx_std_20)
    target_include_directories(${objects} PRIVATE cpp/include cpp/src)
    target_include_directories(${objects} SYSTEM PRIVATE ${STRIATE_XSIMD_INCLUDE})
    target_compile_definitions(${objects} PRIVATE STRIATE_LEVEL=${level}
                               $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
    target_compile_options(${objects} PRIVATE ${STRIATE_FLAGS_${level}})
    target_compile_options(${objects} PRIVATE ${STRIATE_FLAGS_fuse})
    striate_compile_options(${objects})
    striate_unite(${objects} ${ARGN})
    if(STRIATE_PRECOMPILE)
      target_precompile_headers(${objects} PRIVATE cpp/src/runtime/simd.hpp)
      # GCC drops that header's diagnostic pragmas when it precompiles it.
      target_compile_options(${objects} PRIVATE
        "$<$<CXX_COMPILER_ID:GNU>:-Wno-uninitialized;-Wno-maybe-uninitialized>")
    endif()
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${objects}>)
  endforeach()
endfunction()
