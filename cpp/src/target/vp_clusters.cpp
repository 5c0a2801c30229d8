// The patterns on which the standard VP_T compares a pair of scenes.
#include "image/pixels.hpp"
#include "striate/vp.hpp"
#include "target/vp_windows.hpp"

namespace striate::rgff {

Clusters target_clusters(const BankPlan& plan, const Image& scene, const Image& empty,
                         const Execution& execution) {
  require_one_size(scene.shape, empty.shape, {});
  const LogGaborBank& bank = plan.bank();
  Clusters clusters{std::vector<int>(bank.filters(), -1)};
  const bool both_constant =
      survey(scene, execution).constant() && survey(empty, execution).constant();
  if (both_constant) return clusters;
  for (int f = 0; f < bank.filters(); ++f) clusters.labels[f] = f / bank.orientations;
  clusters.count = bank.scales();
  return clusters;
}

}  // namespace striate::rgff
