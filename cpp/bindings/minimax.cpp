#include "striate/minimax.hpp"

#include "convert.hpp"

namespace striate::python {
namespace {

template <class Cut>
Array<int> labelled(const Array<double>& distances, int threads, const Cut& cut) {
  const View<const double> view = to_view(distances);
  Array<int> labels(view.rows);
  const std::span<int> out(labels.mutable_data(), view.rows);
  released(threads, [&](const Execution& execution) { cut(view, out, execution); });
  return labels;
}

const Area minimax_area("minimax", [](py::module_& area) {
  area.attr("MAX_ITEMS") = kMaxMinimaxItems;
  area.def("distances", [](const Array<double>& distances, int threads) {
    const View<const double> view = to_view(distances);
    Array<double> costs({view.rows, view.columns});
    const View<double> out = to_mutable_view(costs);
    released(threads, [&](const Execution& execution) { minimax_distances(view, out, execution); });
    return costs;
  });
  area.def("clusters", [](const Array<double>& distances, Index min_size, int threads) {
    return labelled(distances, threads, [&](auto view, auto out, const Execution& execution) {
      minimax_clusters(view, out, min_size, execution);
    });
  });
  area.def("seeded_clusters", [](const Array<double>& distances, std::uint64_t seed, int threads) {
    return labelled(distances, threads, [&](auto view, auto out, const Execution& execution) {
      seeded_clusters(view, out, seed, execution);
    });
  });
});

}  // namespace
}  // namespace striate::python
