// A list of kernels as a FilterSet.
#include <cmath>

#include "runtime/require.hpp"
#include "striate/gabor.hpp"

namespace striate {
namespace {

class KernelSet final : public FilterSet {
 public:
  KernelSet(const KernelBank& bank, Shape image)
      : FilterSet(image, bank.boundary, bank.sampling), kernels_(bank.kernels) {}

  [[nodiscard]] int count() const override { return static_cast<int>(kernels_.size()); }
  [[nodiscard]] Kernel kernel(int filter) const override {
    return {kernels_[filter].values.data(), kernels_[filter].shape};
  }
  [[nodiscard]] Index bytes() const override {
    Index taps = 0;
    for (const KernelBank::Taps& each : kernels_) taps += each.shape.size();
    return taps * Index{sizeof(std::complex<double>)};
  }

 private:
  std::vector<KernelBank::Taps> kernels_;
};

}  // namespace

void validate(const KernelBank& bank) {
  require_within("the number of kernels", static_cast<double>(bank.kernels.size()), 1, kMaxFilters);
  for (std::size_t i = 0; i < bank.kernels.size(); ++i) {
    const auto& [shape, values] = bank.kernels[i];
    require(std::min(shape.rows, shape.columns) > 0 &&
                std::max(shape.rows, shape.columns) <= kMaxKernelSide,
            "kernel ", i, " is ", shape, "; its sides must be from 1 to ", kMaxKernelSide);
    require(std::ssize(values) == shape.size(), "kernel ", i, " is ", shape, ", but has ",
            values.size(), " values");
    double norm = 0;
    for (const std::complex<double> tap : values) norm += std::abs(tap);
    require(std::isfinite(norm), "kernel ", i, " has a non-finite value");
    require(norm == 0 || (norm > 1e-30 && norm < 1e30), "kernel ", i, "'s magnitudes sum to ", norm,
            "; float32 results need 1e-30 to 1e30, so rescale it");
  }
  validate(bank.sampling);
}

std::shared_ptr<const FilterSet> filter_set(const KernelBank& bank, Shape shape) {
  validate(bank);
  return std::make_shared<const KernelSet>(bank, shape);
}

}  // namespace striate
