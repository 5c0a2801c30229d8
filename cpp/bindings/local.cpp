#include "striate/local.hpp"

#include "convert.hpp"
#include "points.hpp"

namespace striate::python {
namespace {

template <class T>
void define_for(py::module_& area) {
  area.def(
      "peaks",
      [](const Array<T>& values, int threads) {
        const View<const T> view = to_view(values);
        std::vector<Point> peaks;
        released(threads, [&](const Execution& execution) { local_peaks(view, peaks, execution); });
        return from_points(peaks);
      },
      py::arg("values").noconvert(), py::arg("threads"));
  area.def(
      "distance_to_minimum",
      [](const Array<T>& values, const Array<Index>& where, int threads) {
        const View<const T> view = to_view(values);
        const std::vector<Point> points = to_points(where);
        Array<double> distances(std::ssize(points));
        const std::span<double> out(distances.mutable_data(), points.size());
        released(threads, [&](const Execution& execution) {
          distance_to_minimum(view, points, out, execution);
        });
        return distances;
      },
      py::arg("values").noconvert(), py::arg("points"), py::arg("threads"));
  area.def(
      "disk_statistics",
      [](const Array<T>& values, const Array<Index>& where, const Array<double>& radii,
         int threads) {
        const View<const T> view = to_view(values);
        const std::vector<Point> points = to_points(where);
        const std::span<const double> sizes(radii.data(), radii.size());
        static_assert(sizeof(DiskStatistics) == 4 * sizeof(double));
        Array<double> table({std::ssize(points), Index{4}});
        const std::span out(reinterpret_cast<DiskStatistics*>(table.mutable_data()), points.size());
        released(threads, [&](const Execution& execution) {
          disk_statistics(view, points, sizes, out, execution);
        });
        return table;
      },
      py::arg("values").noconvert(), py::arg("points"), py::arg("radii"), py::arg("threads"));
}

const Area local_area("local", [](py::module_& area) {
  define_for<float>(area);
  define_for<double>(area);
});

}  // namespace
}  // namespace striate::python
