#include "striate/jet.hpp"

#include "filters/jet/slices.hpp"
#include "filters/jet/stream.hpp"
#include "runtime/batch.hpp"
#include "runtime/overlap.hpp"
#include "runtime/require.hpp"

namespace striate {
namespace {

// A slice's terms are the 2-D jets of its derivatives in z.
void write_slice_jet(const SliceFilter& filter, Index z, Stretch rows, const Survey& levels,
                     double sigma, int order, Stack<float> out, const Execution& execution) {
  const Index depth = out.planes / volume_jet_terms(order);
  for (int along_z = 0; along_z <= order; ++along_z) {
    OutputRows terms[jet_terms(kMaxJetOrder)];
    for (int along_y = 0; along_y + along_z <= order; ++along_y) {
      for (int along_x = 0; along_x + along_y + along_z <= order; ++along_x) {
        const View<float> plane = out[volume_jet_index(along_x, along_y, along_z) * depth + z];
        terms[jet_index(along_x, along_y)] =
            in_own_units(cropped(plane, {rows.first, 0, {rows.size(), plane.columns}}), levels,
                         sigma, along_x + along_y + along_z);
      }
    }
    write_layer(filter.layer(z, along_z), rows, terms, execution);
  }
}

}  // namespace

void jet(const Image& image, double sigma, int order, Stack<float> out,
         const Execution& execution) {
  jet(std::span(&image, 1), sigma, order, out, execution);
}

void jet(std::span<const Image> images, double sigma, int order, Stack<float> out,
         const Execution& execution) {
  jet(images, sigma, order, Spacing{}, out, execution);
}

void jet(std::span<const Image> images, double sigma, int order, Spacing spacing, Stack<float> out,
         const Execution& execution) {
  require_apart(images, out);
  require_jet(sigma, order, spacing, 2);
  const Index terms = jet_terms(order);
  require_planes(images, terms, out.planes, out.shape());
  for_batch("image", std::ssize(images), out.shape().size(), execution, [&](Index i) {
    const Survey levels = survey_for_values(images[i], execution);
    require_derivative_range(levels, spacing, 2, order);
    write_jet(
        {.image = images[i], .levels = levels, .sigma = sigma, .order = order, .spacing = spacing},
        {out[i * terms], terms, out.stride}, execution);
  });
}

void volume_jet(std::span<const Image> slices, double sigma, int order, Spacing spacing,
                Stack<float> out, const Execution& execution) {
  require_apart(slices, out);
  require_jet(sigma, order, spacing, 3);
  require_planes(slices, volume_jet_terms(order), out.planes, out.shape());
  const Survey levels = survey_volume(slices, execution);
  require_derivative_range(levels, spacing, 3, order);
  const VolumeFilters filters = VolumeFilters::derivatives(sigma, spacing, order);
  const VolumeShape shape{std::ssize(slices), out.shape()};
  for_volume_parts(shape, filters.needs(shape, 1), execution, [&](Stretch run, Stretch rows) {
    SliceFilter filter(filters, shape, rows, 1);
    for (Index z = run.first; z < run.last; ++z) {
      filter.move_to(z, slices, levels, execution);
      write_slice_jet(filter, z, rows, levels, sigma, order, out, execution);
    }
  });
}

void profile_jets(const Image& profiles, double sigma, int order, Stack<float> out,
                  const Execution& execution) {
  profile_jets(profiles, sigma, order, 1, out, execution);
}

void profile_jets(const Image& profiles, double sigma, int order, double spacing, Stack<float> out,
                  const Execution& execution) {
  require_apart(profiles, out);
  const Spacing steps{spacing, spacing};
  require_jet(sigma, order, steps, 2);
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
    const Survey levels = survey_for_values(profile, execution);
    require_derivative_range(levels, steps, 2, order);
    write_jet({.image = profile,
               .levels = levels,
               .sigma = sigma,
               .order = order,
               .along_rows_only = true,
               .spacing = steps},
              terms, execution);
  });
}

}  // namespace striate
