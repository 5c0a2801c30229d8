// The one jet engine. It works on a few rows at a time, which go to planes or to a sink.
#pragma once

#include "runtime/parallel.hpp"
#include "runtime/pixels.hpp"
#include "striate/jet.hpp"

namespace striate {

struct JetTask {
  const Image& image;
  const Survey& levels;
  double sigma;
  int order;
  bool along_rows_only = false;  // then term n is the nth derivative in x
};

// Takes the jet of pixels [x, x + count) of row y, on any thread, while it is in cache.
class JetSink {
 public:
  // The terms are those of read_row's values, times sigma^n, and are readable in whole vectors.
  virtual void take(const float* const* terms, Index y, Index x, Index count) const = 0;

 protected:
  ~JetSink() = default;
};

void require_jet(double sigma, int order);

// Checks that an output has `each` planes of the images' shape for every image.
void require_planes(std::span<const Image> images, Index each, Index planes, Shape shape);

// Writes the terms in the image's own units.
void write_jet(const JetTask& task, Stack<float> out, const Execution& execution);

void stream_jet(const JetTask& task, const JetSink& sink, const Execution& execution);

// Calls work(i) for each of `count` images. Threads take whole images when there are plenty.
template <class Work>
void for_each_image(Index count, const Execution& execution, const Work& work) {
  if (count >= 2 * worker_count(execution)) {
    parallel_for(count, execution, [&](Index i, int) { work(i); });
  } else {
    for (Index i = 0; i < count; ++i) work(i);
  }
}

}  // namespace striate
