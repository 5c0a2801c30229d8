#include "target/picture.hpp"

#include <algorithm>
#include <cmath>

#include "image/reductions.hpp"
#include "image/resample.hpp"
#include "runtime/require.hpp"

namespace striate::target {

Marks Picture::outside() const {
  Marks marks(target.shape());
  std::uint8_t* const out = &marks[0];
  const float* const shares[] = {&target[0], &surround[0], &ignored[0]};
  for (Index i = 0, size = marks.size(); i < size; ++i) {
    out[i] = shares[0][i] + shares[1][i] + shares[2][i] < 0.999F ? 1 : 0;
  }
  return marks;
}

Shape resampled_shape(Shape region, double step) {
  const double rows = std::max(std::round(region.rows / step), 1.0);
  const double columns = std::max(std::round(region.columns / step), 1.0);
  require((step >= 1 || rows * columns <= kMaxViewedPixels) && std::max(rows, columns) <= kMaxSide,
          "at this scale the scene needs ", rows * columns, " pixels, and the limit is ",
          kMaxViewedPixels, "; check pixels_per_degree, or give a smaller surround");
  return {static_cast<Index>(rows), static_cast<Index>(columns)};
}

Marks mostly(const Plane<float>& share, float fraction) {
  return marks_above(share, fraction * peak_of(&share[0], share.size()));
}

Picture make_picture(const Layout& layout, const Region& region, Shape shape, int channels,
                     const ChannelReader& read, const Execution& execution) {
  Picture picture{{}, Plane<float>(shape), Plane<float>(shape), Plane<float>(shape)};
  for (int c = 0; c < channels; ++c) picture.channels.emplace_back(shape);
  Plane<float> seen(layout.ignores() ? shape : Shape{});  // the share that is not ignored
  List<View<float>> planes;
  for (Plane<float>& channel : picture.channels) planes.push_back(channel.view());
  planes.insert(planes.end(), {picture.target.view(), picture.surround.view()});
  if (layout.ignores()) planes.insert(planes.end(), {picture.ignored.view(), seen.view()});

  const auto source = [&](Index y, View<float> rows) {
    const Index width = rows.columns;
    const Buffer<Role> buffer(width);
    Role* const roles = buffer.data();
    layout.roles(region.top + y, region.left, width, roles);
    const auto mark = [=](Index row, Role role, bool has_it) {
      std::transform(roles, roles + width, rows.row(row),
                     [=](Role own) { return (own == role) == has_it ? 1.0F : 0.0F; });
    };
    for (int c = 0; c < channels; ++c) read(y, c, rows.row(c));
    mark(channels, Role::target, true);
    mark(channels + 1, Role::surround, true);
    if (!layout.ignores()) return;
    mark(channels + 2, Role::ignored, true);
    mark(channels + 3, Role::ignored, false);
    for (int c = 0; c < channels; ++c) {
      for (Index x = 0; x < width; ++x) rows(c, x) *= rows(channels + 3, x);
    }
  };
  resample(region.shape, std::cref(source), planes, execution);
  for (Plane<float>& channel : picture.channels) {
    for (Index i = 0; i < seen.size(); ++i) channel[i] /= std::max(seen[i], 1e-30F);
  }
  return picture;
}

Picture grey_picture(const Image& scene, const Survey& levels, const Layout& layout,
                     const Region& region, Shape shape, const Execution& execution) {
  const Image part = cropped(scene, region);
  const auto read = [&](Index y, int, float* out) { read_row(part, y, levels, out); };
  return make_picture(layout, region, shape, 1, std::cref(read), execution);
}

}  // namespace striate::target
