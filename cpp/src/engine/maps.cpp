#include "engine/batch.hpp"
#include "engine/copy.hpp"
#include "runtime/overlap.hpp"

namespace striate {
namespace {

template <class T>
void fill_maps(const BankPlan& plan, std::span<const Image> images, Request request, Stack<T> out,
               const Execution& execution) {
  require_apart(images, out);
  const Index filters = plan.filters();
  require_planes(out, filters * std::ssize(images), plan.output_shape());
  request.any_grid = !plan.is_sampled();
  for_spectra(plan, images, execution, [&](Index index, const Spectrum& spectrum) {
    CopySink<T> sink({out[index * filters], filters, out.stride}, out.planes * out.shape().size());
    spectrum.stream(request, sink, execution);
  });
}

}  // namespace

void responses(const BankPlan& plan, std::span<const Image> images, Stack<std::complex<float>> out,
               const Execution& execution) {
  fill_maps(plan, images, {.energy = false, .response = true}, out, execution);
}

void even_responses(const BankPlan& plan, std::span<const Image> images, Stack<float> out,
                    const Execution& execution) {
  fill_maps(plan, images, {.energy = false, .response = true}, out, execution);
}

void energy(const BankPlan& plan, std::span<const Image> images, Stack<float> out,
            const Execution& execution) {
  fill_maps(plan, images, {}, out, execution);
}

}  // namespace striate
