#include "striate/mode.hpp"

#include "convert.hpp"

namespace striate::python {
namespace {

template <class T>
py::tuple find(const std::vector<Array<T>>& pieces, double pessimism, double shrinkage, int starts,
               const Array<double>& metric, double tolerance, int max_iterations,
               double largest_share, int threads) {
  const std::vector<View<const T>> views = to_views(pieces);
  const ModeOptions options{
      pessimism, shrinkage,      starts,       {metric.data(), metric.data() + metric.size()},
      tolerance, max_iterations, largest_share};
  const Mode mode = released(
      threads, [&](const Execution& execution) { return find_mode(views, options, execution); });
  py::list peaks;
  for (const Peak& peak : mode.peaks) {
    peaks.append(py::make_tuple(to_array(peak.location), to_array(peak.covariance), peak.score,
                                peak.effective_samples, peak.iterations, peak.converged));
  }
  return py::make_tuple(peaks, to_array(mode.weights));
}

const Area mode_area("mode", [](py::module_& area) {
  area.def("find", find<float>);
  area.def("find", find<double>);
  area.def("samples_needed", samples_needed);
  const ModeOptions defaults;
  area.attr("PESSIMISM") = defaults.pessimism;
  area.attr("SHRINKAGE") = defaults.shrinkage;
  area.attr("STARTS") = defaults.starts;
  area.attr("TOLERANCE") = defaults.tolerance;
  area.attr("MAX_ITERATIONS") = defaults.max_iterations;
});

}  // namespace
}  // namespace striate::python
