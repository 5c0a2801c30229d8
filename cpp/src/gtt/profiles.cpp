#include "striate/profiles.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "gtt/profile_kernels.hpp"
#include "gtt/tables.hpp"
#include "runtime/parallel.hpp"
#include "runtime/random.hpp"
#include "runtime/require.hpp"

namespace striate {
namespace {

constexpr Index kLinesPerTask = 4096;
constexpr Index kStripRows = 24;
constexpr double kHalfLength = static_cast<double>(kProfileLength - 1) / 2;

// Positions are float32, and offsets within a profile's reach are 32-bit.
constexpr Index kLongestSide = Index{1} << 22;

// A jet this much smaller than the profile's level is float32 rounding.
constexpr float kFlat = 1e-7F;
constexpr float kFaintest = 1e-15F;

// Consecutive lines in one level: the unit of work.
struct Run {
  Light plane;
  int level;
  Index first;
  Index count;
};

void check_basis(const ProfileBasis& basis, const ProfileOutputs& out) {
  require(basis.filters.rows >= 2 && basis.filters.rows <= 3 &&
              basis.filters.columns == kProfileLength && basis.projection.rows == kProfileLength &&
              basis.projection.columns <= kProfileLength && basis.bins >= 1,
          "the basis needs 2 or 3 filters and a projection of 64 samples, and at least one bin");
  const auto fits = [&](View<float> view, Index columns) {
    return view.rows == out.coordinates.rows && view.columns == columns;
  };
  require(
      fits(out.coordinates, basis.projection.columns) && fits(out.places, 4) && fits(out.jets, 2),
      "the outputs need one row for each profile");
}

void add_runs(Light plane, int level, Index first, Index end, std::vector<Run>& runs) {
  require(std::max(plane.rows, std::abs(plane.stride)) <= kLongestSide,
          "profiles are read from at most ", kLongestSide, " rows and columns");
  for (; first < end; first += kLinesPerTask) {
    runs.push_back({plane, level, first, std::min(kLinesPerTask, end - first)});
  }
}

// `across` and `down`, in [0, 1), place the line among those that lie wholly inside the plane.
Line draw_line(const Light& plane, double across, double down, Random& random) {
  double dx = 0;
  double dy = 0;
  double squared = 0;
  while (squared > 1 || squared < 1e-6) {
    dx = 2 * random.uniform() - 1;
    dy = 2 * random.uniform() - 1;
    squared = dx * dx + dy * dy;
  }
  const double unit = 1 / std::sqrt(squared);
  const auto place = [&](double fraction, double step, Index side) {
    const double margin = kHalfLength * std::abs(step * unit);
    return static_cast<float>(margin - 0.5 + fraction * (static_cast<double>(side) - 2 * margin));
  };
  return {place(across, dx, plane.columns),
          place(down, dy, plane.rows),
          static_cast<float>(dx * unit),
          static_cast<float>(dy * unit),
          {},
          0};
}

float steepness(const Line& line) { return line.jet[1] * line.jet[1] + line.jet[2] * line.jet[2]; }

// Keeps half of the lines that are still kept.
template <class Measure>
void keep_half(std::span<Line> lines, Half half, Measure measure) {
  if (half == Half::kBoth) return;
  std::vector<std::pair<float, Line*>> ranked;
  for (Line& line : lines) {
    if (line.row >= 0) ranked.emplace_back((half == Half::kLower ? 1 : -1) * measure(line), &line);
  }
  const auto middle = ranked.begin() + std::ssize(ranked) / 2;
  std::nth_element(ranked.begin(), middle, ranked.end());
  std::for_each(middle, ranked.end(), [](const auto& entry) { entry.second->row = -1; });
}

// Rises with the phase, like its arctangent but far cheaper.
float tilt(float first, float second) { return second / (std::abs(first) + std::abs(second)); }

std::vector<float> bin_edges(Index bins) {
  std::vector<float> edges;
  for (Index k = 1; k < bins; ++k) {
    const float phase =
        (static_cast<float>(k) / static_cast<float>(bins) - 0.5F) * std::numbers::pi_v<float>;
    edges.push_back(tilt(std::cos(phase), std::sin(phase)));
  }
  return edges;
}

// Turns the line uphill, and leaves its bin in `row`, or −1.
void orient(Line& line, const std::vector<float>& edges) {
  const float sign = std::copysign(1.0F, line.jet[1]);
  line.dx *= sign;
  line.dy *= sign;
  line.jet[1] *= sign;
  const float least = kFlat * std::abs(line.jet[0]) + kFaintest;
  line.row = -1;
  if (steepness(line) > least * least) {
    const float own = tilt(line.jet[1], line.jet[2]);
    int bin = 0;
    for (const float edge : edges) bin += own >= edge ? 1 : 0;
    line.row = bin;
  }
}

void describe(const Line& line, int level, const ProfileOutputs& out) {
  const auto size = static_cast<float>(1U << static_cast<unsigned>(level));
  out.places(line.row, 0) = size * line.x;
  out.places(line.row, 1) = size * line.y;
  out.places(line.row, 2) = size * line.dx;
  out.places(line.row, 3) = size * line.dy;
  out.jets(line.row, 0) = line.jet[1];
  out.jets(line.row, 1) = line.jet[2];
}

// Each line is read twice: for its jet, which decides its row, and for its coordinates. That is
// cheaper than holding the samples in between.
template <class Draw>
ProfileCounts collect(const std::vector<Run>& runs, Index drawn, Draw draw,
                      const ProfileBasis& basis, const ProfileOptions& options,
                      const ProfileOutputs& out, const Execution& execution) {
  const Buffer<Line> memory(drawn);
  const std::span<Line> lines(memory.data(), drawn);
  const std::vector<float> edges = bin_edges(basis.bins);
  const Buffer<float> filters = padded(basis.filters, {3, kProfileLength});
  parallel_for(std::ssize(runs), execution, [&](Index task, int) {
    const Run& run = runs[task];
    const std::span<Line> own = lines.subspan(run.first, run.count);
    draw(run, own);
    dispatch<ProfileKernels>(
        [&](auto k) { k.measure(run.plane, filters.data(), own.data(), run.count); });
    for (Line& line : own) orient(line, edges);
  });

  ProfileCounts counts;
  counts.drawn = drawn;
  for (const Line& line : lines) {
    if (line.row < 0) ++(std::isnan(line.jet[0]) ? counts.clipped : counts.flat);
  }
  keep_half(lines, options.brightness, [](const Line& line) { return line.jet[0]; });
  keep_half(lines, options.steepness, steepness);
  counts.bin_starts = assign_rows(lines, basis.bins);

  const Buffer<float> projection = padded(basis.projection, {kProfileLength, kProfileLength});
  parallel_for(std::ssize(runs), execution, [&](Index task, int) {
    const Run& run = runs[task];
    dispatch<ProfileKernels>([&](auto k) {
      k.project(run.plane, projection.data(), &lines[run.first], run.count, out.coordinates.columns,
                out.coordinates.data, out.coordinates.stride);
    });
    for (const Line& line : lines.subspan(run.first, run.count)) {
      if (line.row >= 0) describe(line, run.level, out);
    }
  });
  return counts;
}

Index lines_to_draw(const ProfileOptions& options, Index wanted) {
  return wanted * (options.brightness == Half::kBoth ? 1 : 2) *
         (options.steepness == Half::kBoth ? 1 : 2);
}

}  // namespace

ProfileCounts sample_profiles(std::span<const View<const float>> levels, const ProfileBasis& basis,
                              const ProfileOptions& options, const ProfileOutputs& out,
                              const Execution& execution) {
  check_basis(basis, out);
  require(
      options.first_level >= 0 && options.first_level < std::ssize(levels) && levels.size() <= 16,
      "the first level must be one of the tree's, which are at most 16");
  std::vector<double> areas{0};  // Cumulative.
  for (int level = 0; level < std::ssize(levels); ++level) {
    const View<const float> pixels = levels[level];
    const bool used =
        level >= options.first_level && std::min(pixels.rows, pixels.columns) >= kProfileLength;
    areas.push_back(areas.back() + (used ? static_cast<double>(pixels.rows * pixels.columns) : 0));
  }
  require(areas.back() > 0, "the image is too small for a profile: each side needs ",
          ((kProfileLength - 1) << options.first_level) + 1, " pixels");

  const Index drawn = lines_to_draw(options, out.coordinates.rows);
  const std::vector<Index> starts = share_draws(areas, drawn);
  std::vector<Run> runs;
  for (int level = 0; level < std::ssize(levels); ++level) {
    add_runs(levels[level], level, starts[level], starts[level + 1], runs);
  }
  // A level is cut into horizontal strips, laid end to end, and each line gets an equal stretch of
  // them. That is as fair as independent places, and the pixels stay in cache.
  const auto draw = [&](const Run& run, std::span<Line> lines) {
    Random random(options.seed, run.first);
    auto stratum = static_cast<double>(run.first - starts[run.level]);
    const auto strips = static_cast<double>(ceil_div(run.plane.rows, kStripRows));
    const double width = strips / static_cast<double>(starts[run.level + 1] - starts[run.level]);
    for (Line& line : lines) {
      const double along = (stratum++ + random.uniform()) * width;
      const auto strip = static_cast<double>(static_cast<Index>(along));
      const double down = (strip + random.uniform()) / strips;
      line = draw_line(run.plane, along - strip, down, random);
    }
  };
  return collect(runs, drawn, draw, basis, options, out, execution);
}

ProfileCounts canonical_profiles(View<const float> profiles, const ProfileBasis& basis,
                                 const ProfileOptions& options, const ProfileOutputs& out,
                                 const Execution& execution) {
  check_basis(basis, out);
  require(profiles.columns == kProfileLength &&
              profiles.rows <= lines_to_draw(options, out.coordinates.rows),
          "profiles must have 64 samples, and room in the outputs");
  std::vector<Run> runs;
  add_runs(profiles, 0, 0, profiles.rows, runs);
  const auto draw = [](const Run& run, std::span<Line> lines) {
    Index row = run.first;
    for (Line& line : lines) {
      line = {static_cast<float>(kHalfLength), static_cast<float>(row++), 1, 0, {}, 0};
    }
  };
  return collect(runs, profiles.rows, draw, basis, options, out, execution);
}

}  // namespace striate
