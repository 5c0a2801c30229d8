// timings FILE ROWS COLUMNS: the best seconds of each C++ call on a raw float32 image, one thread.
// bench/interfaces.py makes the same calls from Python.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <fstream>
#include <iostream>
#include <striate/congruency.hpp>
#include <striate/icons.hpp>
#include <striate/jet.hpp>
#include <striate/minimax.hpp>
#include <striate/mode.hpp>
#include <striate/pooling.hpp>
#include <striate/rgff.hpp>
#include <striate/structure.hpp>
#include <striate/target.hpp>
#include <striate/vp.hpp>
#include <string>
#include <vector>

using namespace striate;

namespace {

const Execution kAlone{1};

template <class Call>
void report(const char* name, const Call& call) {
  using Clock = std::chrono::steady_clock;
  std::chrono::duration<double> best = std::chrono::hours(1);
  const auto end = Clock::now() + std::chrono::milliseconds(200);
  for (int round = 0; round < 3 || Clock::now() < end; ++round) {
    const auto start = Clock::now();
    call();
    best = std::min<std::chrono::duration<double>>(best, Clock::now() - start);
  }
  std::cout << name << ' ' << best.count() << '\n';
}

void filters(const Image& image) {
  const Shape shape = image.shape;
  const BankPlan plan({}, shape);
  std::vector<float> floats(60 * shape.size());
  std::vector<std::complex<float>> pairs(floats.size());
  std::vector<std::uint8_t> labels(shape.size());
  const Stack<float> maps(floats.data(), 60, shape);
  report("responses", [&] { responses(plan, image, {pairs.data(), 60, shape}, kAlone); });
  report("energy", [&] { energy(plan, image, maps, kAlone); });
  const Stack<float> cells(floats.data(), 60, pooled_shape(shape, {16, 16}));
  report("pooled_energy", [&] { pooled_energy(plan, image, {{16, 16}}, cells, kAlone); });
  const BankPlan kovesi(congruency_bank(), shape);
  report("phase_congruency", [&] {
    phase_congruency(kovesi, image, {}, {maps[0], maps[1], maps[2], maps[3]}, kAlone);
  });
  report("jet", [&] { jet(image, 2, 2, {floats.data(), 6, shape}, kAlone); });
  report("basic_image_features",
         [&] { basic_image_features(image, 2, {labels.data(), shape}, {}, kAlone); });
  report("classify", [&] { gtt_classes(image, 2, {labels.data(), shape}, {}, kAlone); });
  report("transfer", [&] { transfer({}, maps, kAlone); });
  std::vector<std::int64_t> counts(kBifColumns);
  report("bif_columns",
         [&] { bif_columns({&image, 1}, 1, {counts.data(), {1, kBifColumns}}, 0, kAlone); });
  report("iconize", [&] { iconize(image, 3, maps[0], {.norm = Norm::range}, kAlone); });
  const Shape square{icon_side(3), icon_side(3)};
  const View<const float> jets(reinterpret_cast<const float*>(image.data), {shape.rows, 15},
                               shape.columns);
  report("patch_icons",
         [&] { patch_icons(jets, 3, Norm::range, {floats.data(), jets.rows, square}, kAlone); });

  Spectrum spectrum;
  report("decompose", [&] {
    using namespace rgff;
    spectrum.analyse(plan, image, kAlone);
    const Activity activity = scan_filters(spectrum, {}, kAlone);
    const Fixations fixations = fixation_points(activity, active_filters(activity));
    const auto distances =
        filter_distances(measure_features(spectrum, fixations, {}, kAlone), {}, kAlone);
    const Clusters clusters = cluster_filters(activity, distances, {}, kAlone);
    const Stack<float> patterns(floats.data(), clusters.count, shape);
    synthesise_patterns(spectrum, clusters, patterns, kAlone);
    residual(image, patterns, maps[59], kAlone);
  });
}

void comparison(const Image& scene, const Image& empty) {
  const BankPlan plan({}, scene.shape);
  Spectrum with;
  Spectrum without;
  report("vp", [&] {
    using namespace rgff;
    with.analyse(plan, scene, kAlone);
    without.analyse(plan, empty, kAlone);
    const auto groups = members(target_clusters(plan, scene, empty, kAlone));
    pattern_contributions(compare_patterns(with, without, groups, {}, {}, {}, kAlone), {});
    light_contribution(scene, empty, {}, {}, kAlone);
  });
  std::vector<std::uint8_t> marks(scene.shape.size());
  report("changed_mask",
         [&] { changed_mask(scene, empty, {marks.data(), scene.shape}, {}, kAlone); });
}

void others(View<const float> pixels) {
  const Shape shape = pixels.shape();
  std::vector<Point> peaks;
  report("local_peaks", [&] { local_peaks(pixels, peaks, kAlone); });
  const std::vector<double> radii(peaks.size(), 5);
  std::vector<DiskStatistics> disks(peaks.size());
  report("disk_statistics", [&] { disk_statistics(pixels, peaks, radii, disks, kAlone); });
  const View<const float> runs(pixels.data, {shape.size() / 8, 8});
  report("find_mode", [&] { static_cast<void>(find_mode(runs, {}, kAlone)); });

  const Shape square{shape.rows, shape.rows};
  std::vector<double> distances(square.size());
  std::vector<double> paths(square.size());
  for (Index i = 0; i < square.size(); ++i) {
    distances[i] = std::abs(pixels(i / shape.rows, 0) - pixels(i % shape.rows, 0));
  }
  report("minimax_distances",
         [&] { minimax_distances({distances.data(), square}, {paths.data(), square}, kAlone); });
  std::vector<int> labels(shape.rows);
  report("minimax_clusters",
         [&] { minimax_clusters({distances.data(), square}, labels, 0, kAlone); });

  std::vector<std::uint8_t> box(shape.size());
  for (Index y = shape.rows / 2; y < shape.rows / 2 + shape.rows / 8; ++y) {
    std::fill_n(&box[y * shape.columns + shape.columns / 2], shape.columns / 8, std::uint8_t{1});
  }
  report("gabrat", [&] { gabrat(pixels, {box.data(), shape}, {}, {}, kAlone); });
  report("distinctness", [&] {
    distinctness_parts(pixels, {box.data(), shape}, Encoding::srgb, {}, nullptr, kAlone);
  });
  std::vector<double> patch(shape.size());
  const Stack<double> hole(patch.data(), 1, {shape.rows / 8, shape.columns / 8});
  report("empty_scene", [&] { paint_out(pixels, {box.data(), shape}, hole, {}, kAlone); });

  std::vector<float> marked(pixels.data, pixels.data + shape.size());
  for (Index i = 0; i < shape.size(); ++i) marked[i] = box[i] != 0 ? 1 : marked[i];
  comparison({marked.data(), shape}, pixels);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const Shape shape{std::stol(argv[2]), std::stol(argv[3])};
  std::vector<float> pixels(shape.size());
  std::ifstream file(argv[1], std::ios::binary);
  if (!file.read(reinterpret_cast<char*>(pixels.data()), shape.size() * 4)) return 2;
  filters({pixels.data(), shape});
  others({pixels.data(), shape});
}
