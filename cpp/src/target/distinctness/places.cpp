// Distinctness at many places of one scene: of what is there, or of a cut-out pasted there.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "image/blur.hpp"
#include "image/fill.hpp"
#include "image/reductions.hpp"
#include "image/resample.hpp"
#include "runtime/overlap.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"
#include "target/distinctness/cutout.hpp"
#include "target/distinctness/parts.hpp"

namespace striate {
namespace target {
namespace {

// The map knows no outlines, so it leaves a wide gap for whatever sticks out of its disc.
constexpr Thinning kMapThinning{.gap = 0.4, .colours = 48, .outline = 32, .near = 256};
// The map's places lie this many radii apart. Every second one on each axis is measured, and then
// all those around this share of the best.
constexpr double kMapSpacing = 0.5;
constexpr double kPromisingShare = 0.03;
// Its default diameters in degrees: a butterfly's in the study behind the weights, and twice that.
constexpr std::array<double, 2> kMapDegrees = {1.8, 3.6};
// The map is smoothed over this many places, so that its peaks are not those of the lattice.
constexpr double kMapBlur = 0.6;
// A place is measured if this much of the target lies on the surround.
constexpr double kOnSurround = 0.9;

// The centres of the cells of a region. Pixel i runs from i to i + 1.
struct PlaceGrid {
  [[nodiscard]] double y(Index row) const {
    return area.top + (row + 0.5) * area.shape.rows / cells.rows;
  }
  [[nodiscard]] double x(Index column) const {
    return area.left + (column + 0.5) * area.shape.columns / cells.columns;
  }

  Region area;
  Shape cells;
};

// Where a footprint's first pixel lies if it is centred on a point, or as near as keeps it within
// the frame. Nothing if it then lies off the surround.
std::optional<Spot> lay_down(const Footprint& footprint, const Frame& frame, double y, double x) {
  const auto start = [](double centre, Index length, Index limit) {
    const Index room = limit - length;
    return room < 0 ? room / 2 : std::clamp<Index>(std::lround(centre - length / 2.0), 0, room);
  };
  const Spot corner{start(frame.row_of(y), footprint.shape.rows, frame.shape.rows),
                    start(frame.column_of(x), footprint.shape.columns, frame.shape.columns)};
  const auto on_surround = std::ranges::count_if(footprint.colours, [&](Spot spot) {
    const Spot at = corner + spot;
    return at.within(frame.shape) && frame.surround(at.y, at.x) != 0;
  });
  if (on_surround < kOnSurround * std::ssize(footprint.colours)) return std::nullopt;
  return corner;
}

enum class Effort : std::uint8_t { every_place, near_peaks };

// Calls visit(row, column) for the places of `block` that are worth measuring. It writes `scores`.
template <class Visit>
void visit_places(const Region& block, Effort effort, View<const float> scores,
                  const Execution& execution, const Visit& visit) {
  const auto visit_all = [&](const List<Spot>& places) {
    parallel_for(std::ssize(places), execution,
                 [&](Index i, int) { visit(places[i].y, places[i].x); });
  };
  const Index step = effort == Effort::every_place ? 1 : 2;
  List<Spot> first;
  for (Index y = round_up(block.top, step); y < bottom(block); y += step) {
    for (Index x = round_up(block.left, step); x < right(block); x += step) first.push_back({y, x});
  }
  visit_all(first);
  if (effort == Effort::every_place) return;

  std::erase_if(first, [&](Spot at) { return std::isnan(scores(at.y, at.x)); });
  std::ranges::stable_sort(first, std::greater<>(), [&](Spot at) { return scores(at.y, at.x); });
  first.resize(static_cast<Index>(std::ceil(kPromisingShare * std::ssize(first))));
  Marks wanted(block.shape);
  for (const Spot at : first) wanted(at.y - block.top, at.x - block.left) = 1;
  dilate(wanted, 1);
  List<Spot> second;
  for (Index i = 0; i < wanted.size(); ++i) {
    const Spot at{block.top + i / block.shape.columns, block.left + i % block.shape.columns};
    if (wanted[i] != 0 && std::isnan(scores(at.y, at.x))) second.push_back(at);
  }
  visit_all(second);
}

// Gives a value to each place that Effort::near_peaks left out, or that could not be measured.
void interpolate_places(Plane<float>& scores, const Execution& execution) {
  const auto [rows, columns] = scores.shape();
  Marks known(scores.shape());
  for (Index y = 0; y < rows; ++y) {
    for (Index x = 0; x < columns; ++x) {
      if (std::isnan(scores(y, x))) {
        // The even places on either side, which are this one where it is even itself.
        const Index top = y - y % 2;
        const Index left = x - x % 2;
        const Index below = y + y % 2 < rows ? y + y % 2 : top;
        const Index beside = x + x % 2 < columns ? x + x % 2 : left;
        scores(y, x) = (scores(top, left) + scores(top, beside) + scores(below, left) +
                        scores(below, beside)) /
                       4;
      }
      known(y, x) = std::isnan(scores(y, x)) ? 0 : 1;
    }
  }
  fill_gaps({scores.view(), 1, 0}, known.view(), execution);
}

class Surveyor {
 public:
  Surveyor(const Image& scene, Encoding encoding, const Viewing& viewing,
           const DistinctnessModel& model, const Execution& execution)
      : layout_(scene.shape, {}, viewing, Layout::Target::optional),
        reader_(scene, encoding == Encoding::srgb, execution),
        colour_(scene.colour),
        viewing_(viewing),
        model_(model),
        execution_(execution) {
    require_viewable(layout_, viewing);
  }

  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] const LightReader& reader() const { return reader_; }

  // Writes the score of measure(frame, scenery, y, x) at each place, or NaN where that gives no
  // parts. Returns the scene's clutter.
  template <class Measure>
  double score(const PlaceGrid& grid, const Zoom& zoom, double radius, Effort effort,
               const Measure& measure, View<float> out) const {
    double clutter = 0;
    Index measured = 0;
    for (const Region& block : blocks(grid, zoom)) {
      for (Index row = block.top; row < bottom(block); ++row) {
        std::fill_n(&out(row, block.left), block.shape.columns, std::nanf(""));
      }
      const Region middle{std::lround((grid.y(block.top) + grid.y(bottom(block) - 1)) / 2),
                          std::lround((grid.x(block.left) + grid.x(right(block) - 1)) / 2),
                          {}};
      const Frame frame(reader_, colour_, layout_, zoom.window_about(middle, layout_), zoom,
                        execution_);
      if (!frame.has_surround()) continue;
      const Scenery scenery = frame.scenery(frame.picture.channels, execution_);
      visit_places(block, effort, out, execution_, [&](Index row, Index column) {
        const double y = grid.y(row);
        const double x = grid.x(column);
        if (!frame.holds(y, x)) return;
        std::optional<Parts> parts = measure(frame, scenery, y, x);
        if (!parts) return;
        (*parts)[kClutter] = 0;
        (*parts)[kEccentricity] = eccentricity(viewing_, y - 0.5, x - 0.5, radius);
        out(row, column) = static_cast<float>(distinctness_score(*parts, model_));
      });
      clutter += scenery.clutter * block.shape.size();
      measured += block.shape.size();
    }
    // Every block gets the mean clutter, so that it leaves no seams.
    clutter /= std::max<Index>(measured, 1);
    Index known = 0;
    for (Index row = 0; row < out.rows; ++row) {
      for (float& value : std::span(out.row(row), out.columns)) {
        value += static_cast<float>(model_.weights[kClutter] * clutter);
        known += std::isnan(value) ? 0 : 1;
      }
    }
    require(known > 0, "a target of this size fits nowhere on the surround");
    return clutter;
  }

 private:
  // Splits the places into blocks that each fit into one window, with context to spare all round.
  [[nodiscard]] List<Region> blocks(const PlaceGrid& grid, const Zoom& zoom) const {
    const auto count = [&](Index length, Index cells) -> Index {
      if (length <= zoom.window_side()) return 1;
      return std::min(cells, static_cast<Index>(std::ceil(length / zoom.block_side())));
    };
    const Index down = count(layout_.scene().rows, grid.cells.rows);
    const Index across = count(layout_.scene().columns, grid.cells.columns);
    List<Region> all;
    for (Index i = 0; i < down; ++i) {
      for (Index j = 0; j < across; ++j) {
        const Index top = i * grid.cells.rows / down;
        const Index left = j * grid.cells.columns / across;
        all.push_back({top,
                       left,
                       {(i + 1) * grid.cells.rows / down - top,
                        (j + 1) * grid.cells.columns / across - left}});
      }
    }
    return all;
  }

  Layout layout_;
  LightReader reader_;
  bool colour_;
  const Viewing& viewing_;
  const DistinctnessModel& model_;
  const Execution& execution_;
};

struct DiscScores {
  Plane<float> scores;  // at the centres of the cells of the whole scene, with no gaps
  double clutter;
};

DiscScores score_discs(const Surveyor& surveyor, double diameter, const Execution& execution) {
  const Shape scene = surveyor.layout().scene();
  const double radius = diameter / 2;
  require(diameter >= 1 && diameter <= std::min(scene.rows, scene.columns), "a target ", diameter,
          " pixels wide cannot be sought in a scene of size ", scene, "; give another size");
  const auto count = [&](Index length) { return std::lround(length / (kMapSpacing * radius)) | 1; };
  const PlaceGrid grid{{0, 0, scene}, {count(scene.rows), count(scene.columns)}};
  require(grid.cells.size() <= kMaxPlaces, "a target ", diameter, " pixels wide has ",
          grid.cells.size(), " places in this scene, and the limit is ", kMaxPlaces,
          "; give a larger size, or crop the scene");

  const Zoom zoom(radius / kUsualRadius, kUsualRadius);
  const Footprint disc(disc_shares(zoom.radius).view(), zoom.radius, kMapThinning);
  const auto measure = [&](const Frame& frame, const Scenery& scenery, double y,
                           double x) -> std::optional<Parts> {
    const std::optional<Spot> corner = lay_down(disc, frame, y, x);
    if (!corner) return std::nullopt;
    return parts_of(scenery, {disc, *corner, scenery.looks, *corner}, frame.pixels_per_degree);
  };
  Plane<float> scores(grid.cells);
  const double clutter =
      surveyor.score(grid, zoom, radius, Effort::near_peaks, measure, scores.view());
  interpolate_places(scores, execution);
  return {std::move(scores), clutter};
}

void blank_unseen(const Layout& layout, View<float> map) {
  List<Role> roles(map.columns);
  for (Index y = 0; y < map.rows; ++y) {
    layout.roles(y, 0, map.columns, roles.data());
    for (Index x = 0; x < map.columns; ++x) {
      if (roles[x] != Role::surround) map(y, x) = std::nanf("");
    }
  }
}

}  // namespace
}  // namespace target

std::vector<double> default_map_sizes(Shape scene, const Viewing& viewing) {
  const target::Layout layout(scene, {}, viewing, target::Layout::Target::optional);
  // A scene that spans few degrees must still have room for the larger disc and its context.
  const Shape room = layout.window().shape;
  const double most = std::min(room.rows, room.columns) / (3 * target::kMapDegrees.back());
  std::vector<double> sizes;
  sizes.reserve(target::kMapDegrees.size());
  for (const double degrees : target::kMapDegrees) {
    sizes.push_back(std::max(degrees * std::min(layout.pixels_per_degree(), most), 1.0));
  }
  return sizes;
}

double distinctness_map(const Image& scene, View<float> out, std::span<const double> sizes,
                        Encoding encoding, const Viewing& viewing, const DistinctnessModel& model,
                        const Execution& execution) {
  require_apart(scene, out);
  using namespace striate::target;
  require(!viewing.surround_degrees, "a map has no target to measure a surround in degrees from; ",
          "give the surround as a mask");
  const Surveyor surveyor(scene, encoding, viewing, model, execution);
  require(out.shape() == scene.shape, "the output must be ", scene.shape, ", not ", out.shape());
  std::vector<double> diameters(sizes.begin(), sizes.end());
  if (diameters.empty()) diameters = default_map_sizes(scene.shape, viewing);
  std::ranges::iter_swap(diameters.begin(), std::ranges::min_element(diameters));

  // Each place takes the size that suits it best. Area would always favour the largest, so all
  // are scored as if they had that of the smallest.
  const auto area_bonus = [&](double diameter) {
    const double radius = diameter / 2 / surveyor.layout().pixels_per_degree();
    return model.weights[kSize] * size_part(std::numbers::pi * radius * radius);
  };
  auto [best, clutter] = score_discs(surveyor, diameters[0], execution);
  Plane<float> smooth(best.shape());
  for (const double diameter : std::span(diameters).subspan(1)) {
    resample(score_discs(surveyor, diameter, execution).scores.view(), smooth.view(), execution);
    const auto bonus = static_cast<float>(area_bonus(diameter) - area_bonus(diameters[0]));
    for (Index i = 0; i < best.size(); ++i) best[i] = std::max(best[i], smooth[i] - bonus);
  }
  blur(best.view(), kMapBlur, smooth.view(), execution);
  resample(smooth.view(), out, execution);
  if (surveyor.layout().has_unseen()) blank_unseen(surveyor.layout(), out);
  return clutter;
}

Region placement_region(Shape background, const Cutout& cutout) {
  require_within("scale", cutout.scale, 1e-3, 1e3);
  const View<const float> opacity = cutout.opacity;
  const Region box = target::opaque_region(opacity);
  double reach = 0;
  for (Index y = 0; y < box.shape.rows; ++y) {
    for (Index x = 0; x < box.shape.columns; ++x) {
      if (opacity(box.top + y, box.left + x) == 0) continue;
      const double down = y - (box.shape.rows - 1) / 2.0;
      const double across = x - (box.shape.columns - 1) / 2.0;
      reach = std::max(reach, down * down + across * across);
    }
  }
  const auto margin = static_cast<Index>(std::ceil(cutout.scale * (std::sqrt(reach) + 0.5)));
  const Shape room{background.rows - 2 * margin, background.columns - 2 * margin};
  require(room.rows > 0 && room.columns > 0, "the cut-out is ", 2 * margin,
          " pixels across as it turns, and does not fit in a background of size ", background,
          "; give its scale");
  return {margin, margin, room};
}

void placement_map(const Image& background, const Cutout& cutout, View<float> out, int turns,
                   Encoding encoding, const Viewing& viewing, const DistinctnessModel& model,
                   const Execution& execution) {
  require_apart(background, out);
  using namespace striate::target;
  require(!viewing.surround_degrees,
          "a placement map takes its surround as a mask, not in degrees");
  require_within("turns", turns, 1, 360);
  require_within("the number of places", out.shape().size(), 1, kMaxPlaces);
  const Surveyor surveyor(background, encoding, viewing, model, execution);
  const Layers layers = layers_of(cutout, encoding, surveyor.reader(), execution);
  const PlaceGrid grid{placement_region(background.shape, cutout), out.shape()};
  const double area =
      cutout.scale * cutout.scale * sum_of(layers[3]) / peak_of(&layers[3][0], layers[3].size());
  const Zoom zoom(area, {2 * grid.area.top, 2 * grid.area.left}, background.shape);
  List<Sticker> stickers;
  for (int turn = 0; turn < turns; ++turn) {
    checkpoint(execution);
    stickers.emplace_back(layers, 2 * std::numbers::pi * turn / turns, zoom.step / cutout.scale,
                          zoom.radius);
  }

  const auto measure = [&](const Frame& frame, const Scenery& scenery, double y,
                           double x) -> std::optional<Parts> {
    Parts mean{};
    for (const Sticker& sticker : stickers) {
      const std::optional<Spot> corner = lay_down(sticker.footprint(), frame, y, x);
      if (!corner) return std::nullopt;
      const Parts parts = sticker.parts_at(frame, scenery, *corner);
      for (int i = 0; i < kPartCount; ++i) mean[i] += parts[i] / turns;
    }
    return mean;
  };
  surveyor.score(grid, zoom, std::sqrt(area / std::numbers::pi), Effort::every_place, measure, out);
}

}  // namespace striate
