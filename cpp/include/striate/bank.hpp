/// \file
/// A set of filters planned for one size of image, and the maps that it gives.
#pragma once

#include <complex>
#include <memory>
#include <span>

#include "striate/execution.hpp"
#include "striate/filter_set.hpp"

namespace striate {

struct LogGaborBank;  // striate/log_gabor.hpp

/// A bank prepared for one image size. Immutable and cheap to copy; threads may share it.
class STRIATE_API BankPlan {
 public:
  explicit BankPlan(std::shared_ptr<const FilterSet> filters);
  /// The same on the given threads; with `sampled`, as below.
  BankPlan(std::shared_ptr<const FilterSet> filters, bool sampled, const Execution& execution);
  BankPlan(const LogGaborBank& bank, Shape shape, const Execution& execution = {});

  /// A plan whose filters give their outputs on grids only as fine as their bands need, and no
  /// coarser than 64 points a side. It serves whole-image pooling, which it makes several times
  /// quicker, and sinks that ask with Request::any_grid.
  static BankPlan sampled(std::shared_ptr<const FilterSet> filters);
  static BankPlan sampled(const LogGaborBank& bank, Shape shape, const Execution& execution = {});

  [[nodiscard]] bool is_sampled() const;
  [[nodiscard]] const FilterSet& filter_set() const;
  [[nodiscard]] const LogGaborBank& bank() const;  ///< Throws if the plan is not made from one.
  [[nodiscard]] Shape shape() const { return filter_set().shape(); }
  [[nodiscard]] Shape output_shape() const;  ///< Of each map: smaller than shape() with a stride.
  [[nodiscard]] int filters() const { return filter_set().count(); }
  [[nodiscard]] Index bytes() const;  ///< Memory held.

  struct Tables;
  [[nodiscard]] const Tables& tables() const { return *tables_; }  ///< For the library's own use.

 private:
  std::shared_ptr<const Tables> tables_;
};

/// Each filter's even + i odd response. `out` has one plane per filter, image after image.
STRIATE_API void responses(const BankPlan& plan, std::span<const Image> images,
                           Stack<std::complex<float>> out, const Execution& execution = {});

/// Their real parts, which are the whole response of a real kernel.
STRIATE_API void even_responses(const BankPlan& plan, std::span<const Image> images,
                                Stack<float> out, const Execution& execution = {});

/// The responses' magnitude: a cosine of amplitude a at a filter's peak has energy a / 2.
STRIATE_API void energy(const BankPlan& plan, std::span<const Image> images, Stack<float> out,
                        const Execution& execution = {});

inline void responses(const BankPlan& plan, const Image& image, Stack<std::complex<float>> out,
                      const Execution& execution = {}) {
  responses(plan, {&image, 1}, out, execution);
}

inline void energy(const BankPlan& plan, const Image& image, Stack<float> out,
                   const Execution& execution = {}) {
  energy(plan, {&image, 1}, out, execution);
}

/// The 1-D response of each row of `profiles` on its own, to each filter's gain at ky = 0. The plan
/// is for one row. `out` has a plane for each profile, with a row for each filter.
STRIATE_API void profile_responses(const BankPlan& plan, const Image& profiles,
                                   Stack<std::complex<float>> out, const Execution& execution = {});
STRIATE_API void profile_energy(const BankPlan& plan, const Image& profiles, Stack<float> out,
                                const Execution& execution = {});

/// Each filter's gain on the discrete Fourier grid of the set's period, in FFT order.
STRIATE_API void transfer(const FilterSet& filters, Stack<float> out,
                          const Execution& execution = {});

}  // namespace striate
