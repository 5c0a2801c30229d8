// Colour rarity: how seldom the target's colours occur in its surround.
#pragma once

#include "target/picture.hpp"

namespace striate::target {

// A colour's rarity is -log(density) / 2, for a heavy-tailed kernel density of the surround's
// colours. Far from them all it is twice the log of a Mahalanobis distance; unlike that distance,
// it is low for a colour that a few flowers share. `map` may have no data.
double colour_rarity(const Picture& opponent, const Marks& target, const Marks& surround,
                     View<float> map, const Execution& execution);

}  // namespace striate::target
