#!/usr/bin/env bash
# Checks all that one x86-64 Debian machine can about other platforms and ways to install.
#
#   tools/platforms.sh [CHECK...]     the default is all of them; builds stay in build/platforms
#
# docs/install.md lists the checks and the packages they need. Offline, set
# STRIATE_FFTW_URL to FFTW's archive, and XSIMD_13 and XSIMD_14 to xsimd's include folders.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
out=$root/build/platforms
mkdir -p "$out"
outside=$(mktemp -d)
trap 'rm -rf "$outside"' EXIT
unset PYTHONPATH
export CMAKE_GENERATOR=Ninja WINEPREFIX=$outside/wine WINEDEBUG=-all

# What a user without apt gets: FFTW from its source archive, and the pinned xsimd.
upstream=(-DSTRIATE_BUILD_FFTW=ON ${STRIATE_FFTW_URL:+"-DSTRIATE_FFTW_URL=$STRIATE_FFTW_URL"})
if [ -n "${XSIMD_13:-}" ]; then
  upstream+=("-DSTRIATE_XSIMD_INCLUDE=$XSIMD_13")
else
  upstream+=(-DSTRIATE_APT=OFF)
fi

# Tests of the package that need no other compiled peers, and no cluster.
test_packages=(pandas pyarrow pytest rawpy scikit-image scikit-learn)
quick_tests=(tests/test_{inputs,io_saving,io_tables,missing,outputs,patterns,target_sense}.py
  tests/test_{camouflage_study,patterns_command}.py)

# test_library NAME [CMAKE_OPTION...]
test_library() {
  cmake -S . -B "$out/$1" --log-level=WARNING -DSTRIATE_TESTS=ON -DSTRIATE_WERROR=ON \
    -DSTRIATE_UNITY=ON -DSTRIATE_APT_ROOT="$out/apt" "${@:2}"
  cmake --build "$out/$1" -- --quiet -k 0
  ctest --test-dir "$out/$1" --output-on-failure --no-tests=error
}

# build_example NAME EXAMPLE [CMAKE_OPTION...]: against NAME's library, installed and then moved.
build_example() {
  cmake --install "$out/$1" --prefix "$outside/first" >/dev/null
  rm -rf "$outside/prefix" "${outside:?}/$2"
  mv "$outside/first" "$outside/prefix"
  cmake -S "examples/cpp/$2" -B "$outside/$2" --log-level=WARNING \
    -DCMAKE_PREFIX_PATH="$outside/prefix" "${@:3}"
  cmake --build "$outside/$2" -- --quiet
}

# new_environment NAME PIP_ARGUMENT...
new_environment() {
  "${python:-python3}" -m venv --clear "$out/$1"
  "$out/$1/bin/pip" install --quiet --disable-pip-version-check --no-compile "${@:2}"
}

run_installed() {
  cp tools/check_installed.py "$outside"
  (cd "$outside" && "$out/$1/bin/python" check_installed.py)
}

check_workflows() {
  actionlint
  shellcheck tools/*.sh .ci/run
}

# The wheel is built from the sdist alone, with the sources that cibuildwheel uses.
check_sdist() {
  new_environment packaging build auditwheel patchelf cibuildwheel
  rm -rf "$out/dist"
  CMAKE_ARGS="${upstream[*]}" "$out/packaging/bin/python" -m build --outdir "$out/dist" \
    >"$out/wheel.log"
}

check_wheel() {
  PATH=$out/packaging/bin:$PATH auditwheel repair --wheel-dir "$out/dist/audited" "$out"/dist/*.whl
  new_environment wheel "$out"/dist/audited/*.whl
  run_installed wheel
  for platform in linux macos windows; do
    "$out/packaging/bin/cibuildwheel" --platform $platform --print-build-identifiers | xargs
  done
}

# Installs the last commit, not the working tree.
check_git() {
  new_environment git "git+file://$root"
  run_installed git
}

check_pythons() {
  for version in ${PYTHONS:-3.12 3.13 3.14}; do
    micromamba create -qy -p "$out/conda$version" -c conda-forge "python=$version"
    python=$out/conda$version/bin/python new_environment "python$version" \
      -Cbuild-dir="$out/pythons" "$root" "${test_packages[@]}"
    run_installed "python$version"
    "$out/python$version/bin/python" -m pytest -q "${quick_tests[@]}"
  done
}

# unite FOLDER PATTERN: one source that includes the matching files, apart from kernels if PATTERN
# is *.cpp.
unite() {
  find "$root/$1" -name "$2" ! -name "$([ "$2" = '*.cpp' ] && echo '*.simd.cpp')" | sort |
    sed 's/.*/#include "&"/'
}

# Compiles every source with Clang against macOS's headers, which Zig carries. Nothing is run.
check_macos() {
  new_environment zig ziglang pybind11
  micromamba create -qy -p "$out/headers" -c conda-forge xsimd=13 eigen=3.4 fftw
  mkdir -p "$out/macos"
  for layer in cpp/bindings cpp/src/*; do
    unite "$layer" '*.cpp' >"$out/macos/${layer##*/}.cpp"
    unite "$layer" '*.simd.cpp' >"$out/macos/${layer##*/}_kernels.cpp"
  done
  read -ra bindings <<<"$("$out/zig/bin/python" -m pybind11 --includes)"
  find "$out/macos" -name '*.cpp' -size +0 -print0 | xargs -0 -P "$(nproc)" -I {} \
    "$out/zig/bin/python" -m ziglang c++ -target aarch64-macos.11.0 -std=c++20 -c {} -o {}.o \
    -O0 -g0 -fno-sanitize=undefined -Wall -Wextra -Werror -Wno-nullability-completeness \
    -Icpp/include -Icpp/src "${bindings[@]/-I/-isystem}" \
    -isystem "$out/headers/include" -isystem "$out/headers/include/eigen3" \
    -DSTRIATE_LEVEL=baseline -DSTRIATE_BUILDING -DSTRIATE_VERSION='"0"'
}

check_speed() {
  "$out/git/bin/python" tools/compare_speed.py "$out/wheel/bin/python" "$out/git/bin/python"
}

check_gcc() { test_library gcc; }

check_examples() {
  build_example gcc decompose
  "$out/git/bin/python" tools/check_example.py "$outside/decompose/decompose"
  build_example gcc opencv
  "$out/git/bin/python" tools/check_example.py "$outside/opencv/filter_frames"
}

# A CPU from before AVX.
check_nehalem() {
  qemu-x86_64 -cpu Nehalem "$out/gcc/tests/cpp/striate_tests"
  qemu-x86_64 -cpu Nehalem "$out/gcc/tests/cpp/striate_driver"
  qemu-x86_64 -cpu Nehalem -U OPENBLAS_CORETYPE "$out/wheel/bin/python" -I -c "
import numpy, striate
print(striate._core.build_info(), striate.rgff.decompose(numpy.eye(37, 53)))
assert striate._core.build_info()[1] == 'baseline'"
}

check_subproject() {
  cmake -S tests/cpp/subproject -B "$out/subproject" --log-level=WARNING \
    -DSTRIATE_DISPATCH=OFF -DSTRIATE_PRECOMPILE=ON
  cmake --build "$out/subproject" -- --quiet
  "$out/subproject/host"
}

check_clang() {
  local clang=("-DCMAKE_CXX_COMPILER=${CLANG:-clang++}" -DCMAKE_CXX_FLAGS=-stdlib=libc++)
  test_library clang "${clang[@]}" -DBUILD_SHARED_LIBS=ON \
    ${XSIMD_14:+"-DSTRIATE_XSIMD_INCLUDE=$XSIMD_14"}
  build_example clang decompose "${clang[@]}"
  "$outside/decompose/decompose"
}

mingw_runtime() { dirname "$(x86_64-w64-mingw32-g++-posix -print-file-name=libstdc++-6.dll)"; }

check_mingw() {
  WINEPATH="$(mingw_runtime);/usr/x86_64-w64-mingw32/lib"
  export WINEPATH
  test_library mingw --toolchain "$root/cmake/toolchains/mingw.cmake" "${upstream[@]}" \
    -DBUILD_SHARED_LIBS=ON
}

# The Python package on Windows' own CPython, with bindings built by hand on mingw's DLL.
check_wine() {
  local home=$out/wine
  local site=$home/Lib/site-packages
  rm -rf "$home"
  micromamba create -qy -p "$home" --platform win-64 -c conda-forge python=3.13
  rm -f "$home/DLLs/_wmi.pyd" # it crashes under Wine, and Python does without it
  new_environment windows pybind11
  local needs
  mapfile -t needs < <(python3 -c 'import tomllib
print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"], sep="\n")')
  "$out/windows/bin/pip" install --quiet --no-compile --target "$site" --upgrade \
    --platform win_amd64 --python-version 3.13 --only-binary :all: \
    colorama tzdata "${needs[@]}" "${test_packages[@]}"
  cp -r python/striate "$site"
  cp "$out/mingw/libstriate.dll" "$(mingw_runtime)"/lib{stdc++-6,gcc_s_seh-1}.dll \
    /usr/x86_64-w64-mingw32/lib/libwinpthread-1.dll "$site/striate"
  unite cpp/bindings '*.cpp' >"$out/bindings.cpp"
  x86_64-w64-mingw32-g++-posix -std=c++20 -O1 -shared -DSTRIATE_SHARED -DMS_WIN64 -Icpp/include \
    -isystem "$home/include" -isystem "$out"/windows/lib/python*/site-packages/pybind11/include \
    "$out/bindings.cpp" "$out/mingw/libstriate.dll.a" "$home/python313.dll" \
    -o "$site/striate/_core.pyd"
  wineboot --init
  # Python starts only if its three streams are pipes, and LibRaw needs Microsoft's own OpenMP.
  true | WINEDLLOVERRIDES=ucrtbase,vcomp140=n wine "$home/python.exe" -m pytest -q "${quick_tests[@]}" 2>&1 | cat
}

check_aarch64() {
  STRIATE_TRIALS=12 test_library aarch64 --toolchain "$root/cmake/toolchains/aarch64.cmake" \
    "${upstream[@]}"
}

[ $# -gt 0 ] ||
  set -- workflows sdist wheel git speed pythons gcc examples nehalem subproject clang macos \
    mingw wine aarch64
for check; do
  echo "== $check"
  "check_$check"
done
echo "passed: $*"
