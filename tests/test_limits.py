"""A container's or a Slurm job's limits, read from mock trees laid out as Linux lays them out."""

import numpy as np
import pytest

import striate
from striate import _core

GB = 10**9
V2 = "30 25 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
V1 = (
    "33 25 0:29 {top} /sys/fs/cgroup/cpuset rw - cgroup cgroup rw,cpuset\n"
    "34 25 0:30 {top} /sys/fs/cgroup/cpu,cpuacct rw master:9 - cgroup cgroup rw,cpu,cpuacct\n"
    "35 25 0:31 {top} /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory\n"
    "36 25 0:32 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n"
)


@pytest.fixture
def limits(tmp_path):
    def read(groups, mounts, files):
        files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
        files |= {"proc/self/cgroup": groups, "proc/self/mountinfo": mounts}
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")
        return _core.process_limits(str(tmp_path))

    return read


def test_version_2_takes_the_tightest_ancestor_and_counts_cache_as_free(limits):
    files = {
        "slurm/cpu.max": "800000 100000",
        "slurm/job_7/cpu.max": "250000 100000",
        "slurm/job_7/memory.max": 8 * GB,
        "slurm/job_7/memory.current": 7 * GB,
        "slurm/job_7/memory.stat": f"file {5 * GB}\nshmem {2 * GB}\nactive_file {GB}\n"
        f"inactive_file {2 * GB}",
        "slurm/job_7/step/cpu.max": "max 100000",
        "slurm/job_7/step/memory.max": 6 * GB,
        "slurm/job_7/step/memory.current": GB,
        "slurm/job_7/step/task/memory.max": "max",
        "slurm/job_8/memory.max": GB,
    }
    assert limits("0::/slurm/job_7/step/task", V2, files) == (3, 4 * GB)


def test_version_2_in_a_container_that_is_over_its_limit(limits):
    files = {"cpu.max": "50000 100000", "memory.max": GB, "memory.current": GB + 4096}
    assert limits("0::/", V2, files) == (1, 0)


@pytest.mark.parametrize(("top", "seen"), [("/", "docker/abc/"), ("/docker/abc", "")])
def test_version_1_from_the_host_and_from_a_container(limits, top, seen):
    groups = "5:cpuset:/\n4:cpu,cpuacct:/docker/abc/inner\n3:memory:/docker/abc/inner\n0::/"
    files = {
        f"cpu,cpuacct/{seen}cpu.cfs_quota_us": -1,
        f"cpu,cpuacct/{seen}cpu.cfs_period_us": 100000,
        f"cpu,cpuacct/{seen}inner/cpu.cfs_quota_us": 200000,
        f"cpu,cpuacct/{seen}inner/cpu.cfs_period_us": 100000,
        f"memory/{seen}memory.limit_in_bytes": 4 * GB,
        f"memory/{seen}memory.usage_in_bytes": 3 * GB,
        f"memory/{seen}memory.stat": f"inactive_file 0\ntotal_inactive_file {GB}",
        f"memory/{seen}inner/memory.limit_in_bytes": 2**63 - 4096,
    }
    assert limits(groups, V1.format(top=top), files) == (2, 2 * GB)


def test_version_1_with_and_without_a_hidden_ancestors_limit(limits):
    files = {"memory/memory.limit_in_bytes": 2**63 - 4096, "memory/memory.usage_in_bytes": GB}
    assert limits("3:memory:/pod/a", V1.format(top="/pod/a"), files) == (None, None)
    files["memory/memory.stat"] = f"hierarchical_memory_limit {3 * GB}"
    assert limits("3:memory:/pod/a", V1.format(top="/pod/a"), files) == (None, 2 * GB)


def test_a_system_without_control_groups_has_no_limits(tmp_path):
    assert _core.process_limits(str(tmp_path)) == (None, None)


def test_a_call_that_would_pass_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(_core, "process_limits", lambda root: (None, GB // 10))
    with pytest.raises(MemoryError, match=r"0\.1 GB is available"):
        striate.LogGaborBank().energy(np.zeros((1500, 1500), np.uint8))
