#include "striate/target.hpp"

#include <limits>

#include "convert.hpp"
#include "striate/vp.hpp"

namespace striate::python {
namespace {

// Keeps alive the arrays that a Viewing points into.
struct HeldViewing {
  std::optional<double> pixels_per_degree;
  Marks surround;
  std::optional<double> surround_degrees;
  Marks ignore;
  std::optional<std::array<double, 2>> fixation;  // x and y

  [[nodiscard]] Viewing get() const {
    Viewing viewing{pixels_per_degree, to_mask(surround), surround_degrees, to_mask(ignore)};
    if (fixation) viewing.fixation = Fixation{(*fixation)[0], (*fixation)[1]};
    return viewing;
  }
};

// Writes the target's pixels of a patch into a contiguous image of their own type.
template <class T>
void store(Stack<const double> patch, Mask target, const Region& region, void* pixels) {
  constexpr double kWhite = std::is_integral_v<T> ? std::numeric_limits<T>::max() : 1;
  for (Index y = 0; y < region.shape.rows; ++y) {
    const Index first = (region.top + y) * target.columns + region.left;
    for (Index x = 0; x < region.shape.columns; ++x) {
      for (Index c = 0; c < patch.planes && target.data[first + x] != 0; ++c) {
        const double value = kWhite * patch[c](y, x) + (std::is_integral_v<T> ? 0.5 : 0);
        static_cast<T*>(pixels)[(first + x) * patch.planes + c] = static_cast<T>(value);
      }
    }
  }
}

void paint_target(py::array& scene, const Marks& marks, const HeldViewing& held, int threads) {
  if ((scene.flags() & py::array::c_style) == 0)
    throw py::value_error("expected a contiguous copy");
  void* pixels = scene.mutable_data();
  const Image image = to_image(scene);
  const Mask target = to_mask(marks);
  const Viewing viewing = held.get();
  released(threads, [&](const Execution& run) {
    const Region region = bounding_region(target);
    std::vector<double> values((image.colour ? 3 : 1) * region.shape.size());
    const Stack<double> patch(values.data(), image.colour ? 3 : 1, region.shape);
    paint_out(image, target, patch, viewing, run);
    const std::array by_sample{store<std::uint8_t>, store<std::uint16_t>, store<float>,
                               store<double>};
    by_sample[static_cast<int>(image.sample)](patch, target, region, pixels);
  });
}

Array<std::uint8_t> changes(const py::array& scene, const py::array& empty, const Marks& ignore,
                            int threads) {
  const Image with = to_image(scene);
  const Image without = to_image(empty);
  const Mask hidden = to_mask(ignore);
  Array<std::uint8_t> marks({with.shape.rows, with.shape.columns});
  const View<std::uint8_t> out = to_mutable_view(marks);
  released(threads, [&](const Execution& run) { changed_mask(with, without, out, hidden, run); });
  return marks;
}

double edge_ratio(const py::array& scene, const Marks& marks, double sigma,
                  std::optional<int> angles, const HeldViewing& held, int threads) {
  const Image image = to_image(scene);
  const Mask target = to_mask(marks);
  const Viewing viewing = held.get();
  return released(threads, [&](const Execution& run) {
    return gabrat(image, target, {sigma, angles}, viewing, run);
  });
}

Encoding encoding_of(bool linear) { return linear ? Encoding::linear : Encoding::srgb; }

// The weights, the typical parts and the offset.
using ModelTerms = std::tuple<Parts, Parts, double>;

DistinctnessModel to_model(const ModelTerms& terms) {
  return {std::get<0>(terms), std::get<1>(terms), std::get<2>(terms)};
}

py::tuple parts(const py::array& scene, const Marks& marks, bool linear, const HeldViewing& held,
                int threads) {
  const Image image = to_image(scene);
  const Mask target = to_mask(marks);
  const Viewing viewing = held.get();
  const Shape shape = distinctness_shape(image.shape, target, viewing);
  Array<float> light({Index{3}, shape.rows, shape.columns});
  Array<float> rarity({shape.rows, shape.columns});
  Array<std::uint8_t> roles({shape.rows, shape.columns});
  const DistinctnessMaps maps{to_mutable_stack(light),
                              to_mutable_view(rarity),
                              {reinterpret_cast<Role*>(roles.mutable_data()), shape}};
  const Parts values = released(threads, [&](const Execution& run) {
    return distinctness_parts(image, target, encoding_of(linear), viewing, &maps, run);
  });
  return py::make_tuple(values, light, rarity, roles);
}

py::tuple scene_map(const py::array& scene, bool linear, const HeldViewing& held,
                    const std::vector<double>& sizes, const ModelTerms& model, int threads) {
  const Image image = to_image(scene);
  const Viewing viewing = held.get();
  Array<float> map({image.shape.rows, image.shape.columns});
  const View<float> out = to_mutable_view(map);
  const double clutter = released(threads, [&](const Execution& run) {
    return distinctness_map(image, out, sizes, encoding_of(linear), viewing, to_model(model), run);
  });
  return py::make_tuple(map, clutter);
}

Array<float> placements(const py::array& background, bool linear, const HeldViewing& held,
                        const py::array& colours, const Array<float>& opacity, double scale,
                        Index rows, Index columns, int turns, const ModelTerms& model,
                        int threads) {
  const Image image = to_image(background);
  const Cutout cutout{to_image(colours), to_view(opacity), scale};
  const Viewing viewing = held.get();
  Array<float> scores({rows, columns});
  const View<float> out = to_mutable_view(scores);
  released(threads, [&](const Execution& run) {
    placement_map(image, cutout, out, turns, encoding_of(linear), viewing, to_model(model), run);
  });
  return scores;
}

py::tuple to_tuple(const Region& region) {
  return py::make_tuple(region.top, region.left, region.shape.rows, region.shape.columns);
}

Array<double> viewed(const py::array& scene, const Marks& marks, const HeldViewing& held,
                     int threads) {
  const Image image = to_image(scene);
  const Mask target = to_mask(marks);
  const Viewing viewing = held.get();
  const Shape shape = viewed_shape(image.shape, target, viewing);
  Array<double> grey({shape.rows, shape.columns});
  const View<double> out = to_mutable_view(grey);
  released(threads, [&](const Execution& run) { viewed_grey(image, target, viewing, out, run); });
  return grey;
}

void define_vp(py::module_& module) {
  using namespace py::literals;
  using namespace rgff;
  const py::class_<PatternDifference> difference(module, "PatternDifference");
  module.def("members", members);
  module.def("target_clusters", [](const BankPlan& plan, const py::array& with,
                                   const py::array& without, int threads) {
    const Image scene = to_image(with);
    const Image empty = to_image(without);
    return released(threads, [&](const Execution& execution) {
      return target_clusters(plan, scene, empty, execution);
    });
  });
  module.def(
      "compare_patterns",
      [](const Spectrum& scene, const Spectrum& empty, const std::vector<std::vector<int>>& groups,
         const Options& options, Array<float> pictures, const Marks& marks, int threads) {
        const Stack<float> planes = to_mutable_stack(pictures);
        const Blank blank = to_mask(marks);
        return released(threads, [&](const Execution& execution) {
          return compare_patterns(scene, empty, groups, options, planes, blank, execution);
        });
      },
      "scene"_a, "empty"_a, "groups"_a, "options"_a, "pictures"_a.noconvert(), "blank"_a,
      "threads"_a);
  module.def("light_contribution", [](const py::array& with, const py::array& without,
                                      const Options& options, const Marks& marks, int threads) {
    const Image scene = to_image(with);
    const Image empty = to_image(without);
    const Blank blank = to_mask(marks);
    return released(threads, [&](const Execution& execution) {
      return light_contribution(scene, empty, options, blank, execution);
    });
  });
  module.def("pattern_contributions",
             [](const std::vector<PatternDifference>& patterns, const Options& options) {
               return pattern_contributions(patterns, options);
             });
}

void define_target(py::module_& module) {
  define_vp(module);
  module.attr("DEFAULT_DEGREES") = kDefaultDegrees;
  py::class_<HeldViewing>(module, "Viewing")
      .def(py::init<std::optional<double>, Marks, std::optional<double>, Marks,
                    std::optional<std::array<double, 2>>>());
  module.attr("MAX_PLACES") = kMaxPlaces;
  module.def("bounding_region",
             [](const Marks& marks) { return to_tuple(bounding_region(to_mask(marks))); });
  module.def("paint_out", paint_target);
  module.def("changed_mask", changes);
  module.def("gabrat", edge_ratio);
  module.def("distinctness_parts", parts);
  module.def("default_map_sizes", [](Index rows, Index columns, const HeldViewing& held) {
    return default_map_sizes({rows, columns}, held.get());
  });
  module.def("distinctness_map", scene_map);
  module.def("placement_region",
             [](Index rows, Index columns, const Array<float>& opacity, double scale) {
               return to_tuple(placement_region({rows, columns}, {{}, to_view(opacity), scale}));
             });
  module.def("placement_map", placements);
  module.def("viewed_grey", viewed);
  module.def("default_model", [] {
    const DistinctnessModel model = default_distinctness_model();
    return py::make_tuple(model.weights, model.typical, model.offset);
  });
  module.def("score", [](const Parts& values, const ModelTerms& model) {
    return distinctness_score(values, to_model(model));
  });
}

const Area target_area("target", define_target);

}  // namespace
}  // namespace striate::python
