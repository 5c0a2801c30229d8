/// \file
/// How a call runs: its threads, its cancellation and its scratch memory.
///
/// Any function may throw std::invalid_argument (bad input, with the cause in its message),
/// std::bad_alloc, or Cancelled. Outputs are then unspecified, and inputs untouched.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>

#include "striate/api.hpp"

namespace striate {

inline constexpr int kMaxThreads = 1024;

/// The last argument of every heavy call. Results do not depend on it.
struct Execution {
  /// Threads to use, the caller's included. 0 means default_threads().
  int threads = 0;
  /// Polled between tiles, on the calling thread only. Return true to stop the call.
  std::function<bool()> cancelled = nullptr;
};

/// Thrown once Execution::cancelled has returned true.
class STRIATE_API Cancelled : public std::runtime_error {
 public:
  Cancelled();
  ~Cancelled() override;
};

/// STRIATE_THREADS if set, else the number of CPUs that this process may use.
STRIATE_API int default_threads();

/// Frees the scratch memory that the calling thread keeps between calls. The pool's threads free
/// theirs as soon as they are idle.
STRIATE_API void release_workspaces();

struct BuildInfo {
  std::string version;
  std::string simd;  ///< The level in use: the CPU's best, or less if STRIATE_SIMD says so.
  std::string fftw;  ///< FFTW's version and instruction sets; empty in a build without it.
};

STRIATE_API BuildInfo build_info();

}  // namespace striate
