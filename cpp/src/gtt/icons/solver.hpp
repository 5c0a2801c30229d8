// From jets to their icons, on every thread.
#pragma once

#include <functional>

#include "striate/icons.hpp"

namespace striate {

// Calls use(i, icon) for each row of `jets`.
void for_icons(View<const float> jets, double sigma, Norm norm, const Execution& execution,
               const std::function<void(Index, View<const float>)>& use);

}  // namespace striate
