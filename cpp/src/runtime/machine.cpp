// What this build and this machine offer.
#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <string_view>
#include <thread>

#include "runtime/dispatch.hpp"
#include "runtime/fft.hpp"
#include "runtime/require.hpp"
#include "striate/execution.hpp"
#include "striate/limits.hpp"

#ifdef __linux__
#include <sched.h>
#endif

namespace striate {
namespace {

int usable_cpus() {
  auto count = static_cast<int>(std::thread::hardware_concurrency());
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) count = CPU_COUNT(&allowed);
  count = static_cast<int>(std::min<std::int64_t>(count, process_limits().cpus.value_or(count)));
#endif
  return std::clamp(count, 1, kMaxThreads);
}

}  // namespace

int default_threads() {
  static const int cpus = usable_cpus();
  const char* setting = std::getenv("STRIATE_THREADS");
  if (setting == nullptr || *setting == '\0') return cpus;
  const char* end = setting + std::string_view(setting).size();
  int threads = 0;
  require(
      std::from_chars(setting, end, threads).ptr == end && threads > 0 && threads <= kMaxThreads,
      "STRIATE_THREADS is '", setting, "'; it must be a whole number from 1 to ", kMaxThreads);
  return threads;
}

BuildInfo build_info() { return {STRIATE_VERSION, simd_name(), fft_library()}; }

}  // namespace striate
