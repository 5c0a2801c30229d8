// GabRat on a picture that is already at the filters' scale.
#pragma once

#include "target/picture.hpp"

namespace striate::target {

// The channels' responses add in quadrature. Empty if no stretch of outline can be measured.
std::optional<double> outline_disruption(const Picture& picture, std::optional<int> angles,
                                         const Execution& execution);

}  // namespace striate::target
