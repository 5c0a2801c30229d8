// Runs passes over threads, with their scratch memory, and hands their tiles to a sink.
#pragma once

#include "engine/synthesis.hpp"
#include "striate/spectrum.hpp"

namespace striate {

// `job` gives the plan, the slabs and the outputs wanted.
void run_filters(const SynthesisJob& job, const Request& request, Sink& sink,
                 const Execution& execution);

// One pass over the sum of the plan's filters, each times its weight.
void run_sum(SynthesisJob job, const float* weights, Sink& sink, const Execution& execution);

}  // namespace striate
