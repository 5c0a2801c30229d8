/// \file
/// The filter engine: an image's spectrum, streamed through a bank to a sink, tile by tile.
#pragma once

#include <complex>
#include <memory>
#include <span>

#include "striate/log_gabor.hpp"

namespace striate {

/// Rows [top, top + shape.rows) of one filter's output, valid during Sink::take.
///
/// A tile has up to 16 rows; the count depends on the CPU, and never on the threads. Rows are
/// 64-byte aligned, and may be read up to the next multiple of 16 columns.
struct Tile {
  int filter = 0;
  int worker = 0;  ///< Tiles that arrive at the same time differ in this, from 0 to threads - 1.
  /// Filters in progress at the same time differ in this, from 0 to 2 * threads - 1.
  int slot = 0;
  Index top = 0;
  Shape shape;
  Shape whole;               ///< Of the filter's output: the image's, unless sampled or strided.
  View<const float> energy;  ///< Empty unless requested, as are `even` and `odd`.
  View<const float> even;
  View<const float> odd;
};

/// Receives tiles. Exceptions pass through to the caller of Spectrum::stream.
class STRIATE_API Sink {
 public:
  virtual ~Sink();
  /// Called from several threads at once.
  virtual void take(const Tile& tile) = 0;
  /// May name the map in which the sink keeps a filter's energy. The engine can then make a tile
  /// in its final place there, before it calls `take`.
  [[nodiscard]] virtual View<float> energy_map(int /*filter*/) const { return {}; }
  /// Called once all of a filter's tiles are taken.
  virtual void finish(int /*filter*/) {}
};

struct Request {
  bool energy = true;
  bool response = false;              ///< The even and odd parts.
  std::span<const int> filters = {};  ///< Empty means all.
  /// Filters come in a fixed order, and only one filter's rows run in parallel, so a sink may sum
  /// over filters. `finish` then runs on the calling thread, alone. Under Boundary::reflect,
  /// mirror partners (orientations o and `orientations - o`) share a transform: their tiles come
  /// in turn, and both finish before the next filter begins. Without this, filters run in parallel.
  bool in_order = false;
  /// Leaves outputs divided by Spectrum::scale(), so that they are near 1 in any units.
  bool normalised = false;
  /// Tile::energy comes transposed, with each column in one SIMD vector.
  bool energy_by_column = false;
  bool any_grid = false;  ///< The sink can take a sampled or strided plan's outputs.
};

/// One image's transform. Reuse the object, and a repeated call at one size allocates nothing.
class STRIATE_API Spectrum {
 public:
  Spectrum();
  Spectrum(const BankPlan& plan, const Image& image, const Execution& execution = {});
  Spectrum(Spectrum&&) noexcept;
  Spectrum& operator=(Spectrum&&) noexcept;
  ~Spectrum();

  /// Transforms `image`, which is not needed afterwards.
  void analyse(const BankPlan& plan, const Image& image, const Execution& execution = {});

  /// Changes to another plan, and keeps the transform. Returns false, and changes nothing, unless
  /// the two plans have one size and boundary, and (if they are of kernels) need the same padding.
  [[nodiscard]] bool share_with(const BankPlan& plan);

  [[nodiscard]] const BankPlan& plan() const;
  [[nodiscard]] double mean() const;  ///< Of the image's grey values.
  /// A power of two near the largest deviation from the mean; 1 if the image is constant.
  [[nodiscard]] double scale() const;
  [[nodiscard]] double range() const;  ///< The largest grey value less the smallest.
  [[nodiscard]] bool constant() const { return range() == 0; }

  void stream(const Request& request, Sink& sink, const Execution& execution = {}) const;

  /// One filter's response.
  void response(int filter, View<std::complex<float>> out, const Execution& execution = {}) const;

  /// The sum of weights[filter] times each filter's even response, by one inverse transform.
  /// The filters must not be kernels.
  void synthesise(std::span<const float> weights, View<float> out,
                  const Execution& execution = {}) const;

 private:
  struct State;
  [[nodiscard]] const State& analysed() const;
  std::unique_ptr<State> state_;
};

}  // namespace striate
