#include "striate/jet.hpp"

#include "filters/jet/stream.hpp"
#include "runtime/batch.hpp"
#include "runtime/require.hpp"

namespace striate {
namespace {

void write_checked(const Image& image, double sigma, int order, bool profile, Stack<float> out,
                   const Execution& execution) {
  write_jet({image, survey_for_values(image, execution), sigma, order, profile}, out, execution);
}

}  // namespace

void jet(const Image& image, double sigma, int order, Stack<float> out,
         const Execution& execution) {
  jet(std::span(&image, 1), sigma, order, out, execution);
}

void jet(std::span<const Image> images, double sigma, int order, Stack<float> out,
         const Execution& execution) {
  require_jet(sigma, order);
  const Index terms = jet_terms(order);
  require_planes(images, terms, out.planes, out.shape());
  for_batch("image", std::ssize(images), out.shape().size(), execution, [&](Index i) {
    write_checked(images[i], sigma, order, false, {out[i * terms], terms, out.stride}, execution);
  });
}

void profile_jets(const Image& profiles, double sigma, int order, Stack<float> out,
                  const Execution& execution) {
  require_jet(sigma, order);
  const Index count = profiles.shape.rows;
  const Index length = profiles.shape.columns;
  const Shape each{order + 1, length};
  require(out.planes == count && (count == 0 || out.shape() == each), "the output must be ", count,
          " planes of ", each, ", not ", out.planes, " of ", out.shape());
  for_batch("profile", count, length, execution, [&](Index i) {
    Image profile = profiles;
    profile.data += i * profiles.row_stride;
    profile.shape.rows = 1;
    const Stack<float> terms({out[i].data, {1, length}}, each.rows, out.first.stride);
    write_checked(profile, sigma, order, true, terms, execution);
  });
}

}  // namespace striate
