#include "striate/profiles.hpp"

#include "convert.hpp"
#include "striate/quad_tree.hpp"

namespace striate::python {
namespace {

py::list quad_tree(const py::array& image, const Marks& missing, bool srgb, int levels,
                   double point_spread, double blur, bool negate, bool keep_clipped,
                   std::uint64_t seed, bool logarithm, int threads) {
  const Image source = to_image(image);
  const QuadTreeOptions options{srgb,         levels, point_spread,     blur,     negate,
                                keep_clipped, seed,   to_mask(missing), logarithm};
  const py::object owner = py::cast(released(
      threads, [&](const Execution& execution) { return QuadTree(source, options, execution); }));
  py::list arrays;
  for (const View<const float>& level : owner.cast<const QuadTree&>().levels()) {
    arrays.append(Array<float>({level.rows, level.columns}, level.data, owner));
  }
  return arrays;
}

void luminance(const py::array& images, Array<float> out, int threads) {
  const std::vector<Image> batch = to_images(images);
  const Stack<float> planes = to_mutable_stack(out);
  if (planes.planes != std::ssize(batch)) throw py::value_error("expected a plane for each image");
  released(threads, [&](const Execution& how) {
    for (Index i = 0; i < planes.planes; ++i) srgb_luminance(batch[i], planes[i], how);
  });
}

Half to_half(int sign) { return sign == 0 ? Half::kBoth : sign < 0 ? Half::kLower : Half::kUpper; }

// With `given`, the one level holds a profile in each row.
py::tuple sample(const std::vector<Array<float>>& levels, bool given, Array<float> coordinates,
                 const Array<float>& filters, const Array<float>& projection, Index bins,
                 int first_level, int brightness, int steepness, std::uint64_t seed, int threads) {
  const auto views = to_views(levels);
  const ProfileBasis basis{to_view(filters), to_view(projection), bins};
  const ProfileOptions options{first_level, to_half(brightness), to_half(steepness), seed};
  const Index count = to_view(coordinates).rows;
  Array<float> places({count, Index{4}});
  Array<float> jets({count, Index{2}});
  const ProfileOutputs out{to_mutable_view(coordinates), to_mutable_view(places),
                           to_mutable_view(jets)};
  const ProfileCounts counts = released(threads, [&](const Execution& execution) {
    return given ? canonical_profiles(views.at(0), basis, options, out, execution)
                 : sample_profiles(views, basis, options, out, execution);
  });
  return py::make_tuple(places, jets, counts.bin_starts, counts.drawn, counts.clipped, counts.flat);
}

const Area profiles_area("profiles", [](py::module_& area) {
  [[maybe_unused]] const py::class_<QuadTree> owner(area, "QuadTree");
  area.def("quad_tree", quad_tree);
  area.def("srgb_luminance", luminance);
  area.def("sample", sample);
  area.attr("LEVELS") = QuadTreeOptions().levels;
  area.attr("POINT_SPREAD") = QuadTreeOptions().point_spread;
  area.attr("BINS") = ProfileBasis().bins;
});

}  // namespace
}  // namespace striate::python
