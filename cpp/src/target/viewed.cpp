// A Viewing, applied for the measures that take plain images.
#include <cmath>

#include "runtime/overlap.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"
#include "target/picture.hpp"

namespace striate {

Shape viewed_shape(Shape scene, Mask target, const Viewing& viewing) {
  const target::Layout layout(scene, target, viewing, target::Layout::Target::optional);
  constexpr double kReference = target::kReferencePixelsPerDegree;
  return target::resampled_shape(layout.window().shape,
                                 viewing.pixels_per_degree.value_or(kReference) / kReference);
}

void viewed_grey(const Image& scene, Mask target, const Viewing& viewing, View<double> out,
                 const Execution& execution) {
  require_apart(scene, out);
  const Shape shape = viewed_shape(scene.shape, target, viewing);
  require(out.shape() == shape, "the output must be ", shape, ", not ", out.shape());
  const target::Layout layout(scene.shape, target, viewing, target::Layout::Target::optional);
  const Survey levels = survey(scene, execution);
  const auto picture = grey_picture(scene, levels, layout, layout.window(), shape, execution);
  parallel_for(shape.rows, execution, [&](Index y, int) {
    for (Index x = 0; x < shape.columns; ++x) {
      const bool shown = picture.target(y, x) + picture.surround(y, x) > 0;
      out(y, x) = shown ? levels.mean + levels.scale * picture.channels[0](y, x) : std::nan("");
    }
  });
}

}  // namespace striate
