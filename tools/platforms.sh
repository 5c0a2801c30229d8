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

# test_library NAME [CMAKE_OPTION...]
test_library() {
  cmake -S . -B "$out/$1" --log-level=WARNING -DSTRIATE_TESTS=ON -DSTRIATE_WERROR=ON \
    -DSTRIATE_APT_ROOT="$out/apt" "${@:2}"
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
  python3 -m venv --clear "$out/$1"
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

check_mingw() {
  WINEPATH="$(dirname "$(x86_64-w64-mingw32-g++-posix -print-file-name=libstdc++-6.dll)")"
  export WINEPATH="$WINEPATH;/usr/x86_64-w64-mingw32/lib"
  test_library mingw --toolchain "$root/cmake/toolchains/mingw.cmake" "${upstream[@]}" \
    -DBUILD_SHARED_LIBS=ON
}

check_aarch64() {
  STRIATE_TRIALS=12 test_library aarch64 --toolchain "$root/cmake/toolchains/aarch64.cmake" \
    "${upstream[@]}"
}

[ $# -gt 0 ] ||
  set -- workflows sdist wheel git speed gcc examples nehalem subproject clang mingw aarch64
for check; do
  echo "== $check"
  "check_$check"
done
echo "passed: $*"
