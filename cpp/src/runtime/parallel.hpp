// The one parallel loop, on a pool that survives fork.
#pragma once

#include <algorithm>

#include "runtime/scratch.hpp"
#include "striate/execution.hpp"
#include "striate/view.hpp"

namespace striate {

// How many workers a parallel_for started here may use. 1 inside another parallel_for.
int worker_count(const Execution& execution);

// Throws Cancelled if the call should stop. Cheap, and safe on any worker.
void checkpoint(const Execution& execution);

using LoopBody = void (*)(const void* closure, Index index, int worker);
void run_loop(Index count, const Execution& execution, LoopBody body, const void* closure);

// Runs body(index, worker) for each index in [0, count), with a checkpoint before each. Indices
// start in order; worker < worker_count(execution). The first exception stops the rest and is
// rethrown. A loop inside another runs serially as worker 0, unless the outer one has one index.
template <class Body>
void parallel_for(Index count, const Execution& execution, const Body& body) {
  run_loop(
      count, execution,
      [](const void* closure, Index index, int worker) {
        (*static_cast<const Body*>(closure))(index, worker);
      },
      &body);
}

// Runs body(first, last, worker) over [0, count) in runs of `step`.
template <class Body>
void for_runs(Index count, Index step, const Execution& execution, const Body& body) {
  parallel_for(ceil_div(count, step), execution, [&](Index run, int worker) {
    body(run * step, std::min(count, (run + 1) * step), worker);
  });
}

// Runs body(y, worker) for each row of an image, in runs that are worth a task.
template <class Body>
void for_rows(Shape shape, const Execution& execution, const Body& body) {
  const Index step = ceil_div(Index{1} << 16, shape.columns);
  for_runs(shape.rows, step, execution, [&](Index first, Index last, int worker) {
    for (Index y = first; y < last; ++y) body(y, worker);
  });
}

}  // namespace striate
