#include "striate/patches.hpp"

#include "convert.hpp"

namespace striate::python {
namespace {

// Python holds these as tuples, which any executor can pickle.
using Basis = std::tuple<Array<float>, Array<float>, Array<float>, int>;
using Cells =
    std::tuple<std::array<Index, 3>, std::array<std::vector<float>, 3>, std::vector<JetShape>>;

PatchBasis to_basis(const Basis& basis) {
  const auto& [offsets, filters, projection, order] = basis;
  return {to_view(offsets), to_view(filters), to_view(projection), order};
}

PatchCells to_cells(const std::optional<Cells>& cells) {
  if (!cells) return {};
  return {std::get<0>(*cells), std::get<1>(*cells), std::get<2>(*cells)};
}

Cells fit_cells(const Array<float>& jets, std::array<Index, 3> grid, int threads) {
  const auto rows = to_view(jets);
  const PatchCells cells =
      released(threads, [&](const Execution& how) { return fit_patch_cells(rows, grid, how); });
  return {cells.grid, cells.cuts, cells.centres};
}

py::tuple classify_jets(const Array<float>& jets, const std::optional<Cells>& cells, int threads) {
  const auto rows = to_view(jets);
  Array<std::int32_t> homes(rows.rows);
  Array<std::uint8_t> features(rows.rows);
  const std::span first(homes.mutable_data(), rows.rows);
  const std::span second(features.mutable_data(), rows.rows);
  released(threads, [&](const Execution& how) {
    classify_patch_jets(rows, to_cells(cells), first, second, how);
  });
  return py::make_tuple(homes, features);
}

py::tuple sample_jets(const std::vector<Array<float>>& levels, const Basis& given, Index count,
                      std::uint64_t seed, int threads) {
  const auto views = to_views(levels);
  const PatchBasis basis = to_basis(given);
  Array<float> jets({count, kPatchJetTerms});
  const auto out = to_mutable_view(jets);
  const PatchCounts counts = released(threads, [&](const Execution& how) {
    return sample_patch_jets(views, basis, seed, out, how);
  });
  return py::make_tuple(jets[py::slice(0, counts.usable, 1)], counts.clipped);
}

py::tuple sample_cells(const std::vector<Array<float>>& levels, const Basis& given,
                       const std::optional<Cells>& cells, Index count, std::uint64_t seed,
                       int threads) {
  const auto views = to_views(levels);
  const PatchBasis basis = to_basis(given);
  Array<float> coordinates({count, basis.projection.columns});
  Array<float> frames({count, Index{6}});
  const PatchOutputs out{to_mutable_view(coordinates), to_mutable_view(frames)};
  const PatchCounts counts = released(threads, [&](const Execution& how) {
    return sample_patches(views, basis, to_cells(cells), seed, out, how);
  });
  return py::make_tuple(coordinates, frames, counts.cell_starts);
}

void label_shapes(const py::array& images, double sigma, const Array<std::uint8_t>& table,
                  double flatness, Array<std::uint8_t> out, int threads) {
  const auto batch = to_images(images);
  const auto labels = to_mutable_stack(out);
  const std::span entries(table.data(), table.size());
  released(threads, [&](const Execution& how) {
    shape_classes(batch, sigma, entries, flatness, labels, how);
  });
}

const Area patches_area("patches", [](py::module_& area) {
  area.attr("MAX_CELLS") = kMaxPatchCells;
  area.attr("SHAPE_TABLE") = py::tuple(py::cast(kShapeTable));
  area.def("shape_classes", label_shapes);
  area.def("fit_cells", fit_cells);
  area.def("classify", classify_jets);
  area.def("sample_jets", sample_jets);
  area.def("sample", sample_cells);
});

}  // namespace
}  // namespace striate::python
