// A control group is a folder of small text files. /proc/self/cgroup names the process's group in
// each hierarchy, and /proc/self/mountinfo says where the hierarchies are. Version 1 has one for
// each controller, such as "cpu" or "memory". Version 2 has a single one, which is listed with no
// controller. A machine may have both.
#include "striate/limits.hpp"

#include <algorithm>
#include <fstream>
#include <map>
#include <sstream>
#include <vector>

namespace striate {
namespace {

using Amount = std::optional<std::int64_t>;

constexpr std::int64_t kNoMemoryLimit = std::int64_t{1} << 62;  // version 1 writes nearly 2^63

bool comma_list_has(const std::string& list, const std::string& item) {
  return ("," + list + ",").find("," + item + ",") != std::string::npos;
}

// The process's group, such as "/slurm/job_7". Lines read "ID:CONTROLLERS:GROUP".
std::optional<std::string> own_group(const std::string& root, const std::string& controller) {
  std::ifstream lines(root + "/proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string group;
  while (getline(lines, id, ':') && getline(lines, controllers, ':') && getline(lines, group)) {
    if (comma_list_has(controllers, controller)) return group;
  }
  return std::nullopt;
}

// The folders of the process's group and of its visible ancestors, each with a final slash.
// An empty controller stands for version 2.
std::vector<std::string> group_folders(const std::string& root, const std::string& controller) {
  const auto group = own_group(root, controller);
  if (!group) return {};
  std::vector<std::string> folders;
  std::ifstream mounts(root + "/proc/self/mountinfo");
  for (std::string line; getline(mounts, line);) {
    // "ID PARENT DEVICE TOP FOLDER ... - TYPE SOURCE OPTIONS". FOLDER shows the group TOP, which
    // in a container is often the container's own.
    std::istringstream words(line);
    std::string word;
    std::string top;
    std::string folder;
    std::string type;
    std::string options;
    words >> word >> word >> word >> top >> folder;
    while (words >> word && word != "-") {
    }
    words >> type >> word >> options;
    const bool wanted = controller.empty()
                            ? type == "cgroup2"
                            : type == "cgroup" && comma_list_has(options, controller);
    if (!wanted) continue;

    if (top == "/") top.clear();
    folders.push_back(root + folder + "/");
    if (!(*group + "/").starts_with(top + "/")) continue;
    std::istringstream steps(group->substr(top.size()));
    for (std::string step; getline(steps, step, '/');) {
      if (!step.empty()) folders.push_back(folders.back() + step + "/");
    }
  }
  return folders;
}

// The number at a place in a file. Empty if there is no file, or it says "max" or -1.
Amount amount_in(const std::string& path, int place = 0) {
  std::ifstream file(path);
  std::int64_t value = -1;
  for (int i = 0; i <= place; ++i) file >> value;
  return file && value >= 0 ? Amount(value) : std::nullopt;
}

void tighten(Amount& limit, Amount other) {
  if (other && (!limit || *other < *limit)) limit = other;
}

Amount cpus_of(Amount quota, Amount period) {
  if (!quota || !period || *period == 0) return std::nullopt;
  return (*quota + *period - 1) / *period;
}

Amount free_memory_in(const std::string& folder, bool version_1) {
  std::map<std::string, std::int64_t> statistics;
  std::ifstream file(folder + "memory.stat");
  for (std::string name; file >> name;) file >> statistics[name];

  Amount limit = amount_in(folder + (version_1 ? "memory.limit_in_bytes" : "memory.max"));
  // Version 1 also reports the limit of ancestors that a container cannot see.
  const auto inherited = statistics.find("hierarchical_memory_limit");
  if (inherited != statistics.end()) tighten(limit, inherited->second);
  if (!limit || *limit >= kNoMemoryLimit) return std::nullopt;

  const Amount used = amount_in(folder + (version_1 ? "memory.usage_in_bytes" : "memory.current"));
  const std::string prefix = version_1 ? "total_" : "";
  const std::int64_t reclaimable = statistics[prefix + "active_file"] +
                                   statistics[prefix + "inactive_file"] +
                                   statistics["slab_reclaimable"];
  return std::clamp<std::int64_t>(*limit - used.value_or(0) + reclaimable, 0, *limit);
}

}  // namespace

ProcessLimits process_limits(const std::string& root) {
  ProcessLimits limits;
  for (const std::string& folder : group_folders(root, "")) {
    const std::string quota_and_period = folder + "cpu.max";
    tighten(limits.cpus, cpus_of(amount_in(quota_and_period), amount_in(quota_and_period, 1)));
    tighten(limits.free_memory, free_memory_in(folder, false));
  }
  for (const std::string& folder : group_folders(root, "cpu")) {
    tighten(limits.cpus, cpus_of(amount_in(folder + "cpu.cfs_quota_us"),
                                 amount_in(folder + "cpu.cfs_period_us")));
  }
  for (const std::string& folder : group_folders(root, "memory")) {
    tighten(limits.free_memory, free_memory_in(folder, true));
  }
  return limits;
}

}  // namespace striate
