#include "convert.hpp"
#include "points.hpp"
#include "striate/patterns.hpp"

namespace striate::python {
namespace {

using namespace py::literals;
using namespace rgff;

// Binds stage(arguments..., execution) as a function that ends with a thread count.
template <class... Arguments, class Stage>
auto threaded(Stage stage) {
  return [stage](const Arguments&... arguments, int threads) {
    return released(threads,
                    [&](const Execution& execution) { return stage(arguments..., execution); });
  };
}

void define_results(py::module_& area) {
  py::class_<Options>(area, "Options")
      .def(py::init([](bool published, std::optional<unsigned> features,
                       std::optional<double> exponent, std::uint64_t seed) {
        const Options options{published ? Method::published : Method::standard, features, exponent,
                              seed};
        validate(options);
        return options;
      }))
      .def_property_readonly("features", &Options::chosen_features);
  const py::class_<Activity> activity(area, "Activity");
  py::class_<Fixations>(area, "Fixations")
      .def_property_readonly("points", [](const Fixations& f) { return from_points(f.points); })
      .def_readonly("starts", &Fixations::starts);
  const py::class_<FeatureTable> table(area, "FeatureTable");
  py::class_<FilterDistances>(area, "FilterDistances")
      .def_property_readonly("values", [](const FilterDistances& distances) {
        const Index count = distances.view().rows;
        return Array<double>({count, count}, distances.values.data());
      });
  py::class_<Clusters>(area, "Clusters")
      .def_property_readonly("labels", [](const Clusters& c) { return to_array(c.labels); })
      .def_readonly("count", &Clusters::count);
}

void define_patterns(py::module_& area) {
  area.attr("MAX_PATTERNS") = kMaxPatterns;
  py::class_<PatternModel>(area, "PatternModel")
      .def_readonly("count", &PatternModel::count)
      .def_property_readonly(
          "layered", [](const PatternModel& m) { return m.arrangement == Arrangement::layers; })
      .def_property_readonly("filter_shares",
                             [](const PatternModel& m) { return to_array(m.filter_shares); })
      .def_property_readonly("labels", [](const PatternModel& m) { return to_array(m.labels); })
      .def_property_readonly("distances",
                             [](const PatternModel& m) { return to_array(m.distances); });
  area.def("wavelengths_for",
           [](Index rows, Index columns) { return bank_for({rows, columns}).wavelengths; });
  area.def("find_patterns",
           [](const Spectrum& spectrum, const py::array& pixels, std::optional<int> count,
              std::optional<bool> layered, const Marks& present, int threads) {
             const Image image = to_image(pixels);
             PatternOptions options{.count = count, .present = to_mask(present)};
             if (layered)
               options.arrangement = *layered ? Arrangement::layers : Arrangement::regions;
             return released(threads, [&](const Execution& execution) {
               return find_patterns(spectrum, image, options, execution);
             });
           });
  area.def(
      "render_patterns",
      [](const Spectrum& spectrum, const PatternModel& model, Array<float> presence,
         Array<float> patterns, int threads) {
        const Stack<float> places = to_mutable_stack(presence);
        const Stack<float> planes = to_mutable_stack(patterns);
        released(threads, [&](const Execution& execution) {
          map_presence(model, places, execution);
          synthesise_patterns(spectrum, model, places, planes, execution);
        });
      },
      "spectrum"_a, "model"_a, "presence"_a.noconvert(), "patterns"_a.noconvert(), "threads"_a);
  area.def(
      "measure_presence",
      [](Array<float> patterns, Array<float> presence, int threads) {
        const Stack<float> planes = to_mutable_stack(patterns);
        const Stack<float> places = to_mutable_stack(presence);
        released(threads,
                 [&](const Execution& execution) { measure_presence(planes, places, execution); });
      },
      "patterns"_a, "presence"_a.noconvert(), "threads"_a);
  area.def("map_regions", [](Array<float> presence, int threads) {
    const Stack<float> places = to_mutable_stack(presence);
    Array<std::int32_t> regions({places.shape().rows, places.shape().columns});
    const View<std::int32_t> out = to_mutable_view(regions);
    released(threads, [&](const Execution& execution) { map_regions(places, out, execution); });
    return regions;
  });
}

const Area rgff_area("rgff", [](py::module_& area) {
  define_results(area);
  define_patterns(area);
  area.attr("MAX_FILTERS") = kMaxBankFilters;
  area.def("scan_filters", threaded<Spectrum, Options>(scan_filters));
  area.def("active_filters", active_filters);
  area.def("fixation_points", [](const Activity& activity, const std::vector<int>& filters) {
    return fixation_points(activity, filters);
  });
  area.def("measure_features", threaded<Spectrum, Fixations, Options>(measure_features));
  area.def("filter_distances", threaded<FeatureTable, Options>(filter_distances));
  area.def("cluster_filters", threaded<Activity, FilterDistances, Options>(cluster_filters));
  area.def(
      "synthesise_patterns",
      [](const Spectrum& spectrum, const Clusters& clusters, Array<float> out, int threads) {
        const Stack<float> planes = to_mutable_stack(out);
        released(threads, [&](const Execution& execution) {
          synthesise_patterns(spectrum, clusters, planes, execution);
        });
      },
      "spectrum"_a, "clusters"_a, "out"_a.noconvert(), "threads"_a);
  area.def("residual", [](const py::array& pixels, Array<float> patterns, int threads) {
    const Image image = to_image(pixels);
    const Stack<float> planes = to_mutable_stack(patterns);
    Array<float> rest({image.shape.rows, image.shape.columns});
    const View<float> out = to_mutable_view(rest);
    released(threads, [&](const Execution& execution) { residual(image, planes, out, execution); });
    return rest;
  });
});

}  // namespace
}  // namespace striate::python
