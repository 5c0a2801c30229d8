/// \file
/// The limits that a container, systemd or Slurm sets on this process, through Linux's control
/// groups of version 1 or 2.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "striate/api.hpp"

namespace striate {

/// The tightest limits of the process's own group and of its ancestors. Empty where none is set.
struct ProcessLimits {
  /// The quota of processor time, rounded up to whole CPUs.
  std::optional<std::int64_t> cpus;
  /// Bytes that may still be taken. Cache that the kernel can reclaim counts as free.
  std::optional<std::int64_t> free_memory;
};

/// Reads the limits as they are now. `root` is the folder that holds `proc` and `sys`.
STRIATE_API ProcessLimits process_limits(const std::string& root = "/");

}  // namespace striate
