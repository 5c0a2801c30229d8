#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdio>
#include <cstdlib>

#include "striate/execution.hpp"

int main(int argc, char** argv) {
  constexpr int kSkipped = 77;
  const char* level = std::getenv("STRIATE_SIMD");
  if (level != nullptr && *level != '\0' && striate::build_info().simd != level) {
    std::printf("skipped: this processor lacks %s\n", level);
    return kSkipped;
  }
  return doctest::Context(argc, argv).run();
}
