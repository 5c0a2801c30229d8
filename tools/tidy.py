"""Run clang-tidy on the library and its bindings: python tools/tidy.py BUILD_FOLDER.

The build is a unity build, so each layer is checked as one file. Kernels are compiled once per
SIMD level, and checked once, at the last.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def main(build: Path) -> int:
    commands = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        if found := re.search(
            r"/(striate|_core)(_baseline|_avx\w+)?\.dir/Unity/(.*)", entry["file"]
        ):
            commands[found[1], bool(found[2]), found[3]] = entry
    for entry in commands.values():  # another compiler's precompiled header cannot be read
        entry["command"] = re.sub(r" -Winvalid-pch .*cmake_pch\.hxx", "", entry["command"])
    failures = 0
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        Path(folder, "compile_commands.json").write_text(json.dumps(list(commands.values())))

        def check(file: str) -> subprocess.CompletedProcess[str]:
            command = ["clang-tidy", "--quiet", "-p", folder, "--extra-arg=-w", file]
            return subprocess.run(command, capture_output=True, text=True)

        for done in pool.map(check, [entry["file"] for entry in commands.values()]):
            if done.returncode:
                failures += 1
                print(done.stdout, done.stderr, flush=True)
    print(f"clang-tidy: {len(commands)} files, {failures} with findings")
    return int(failures > 0 or not commands)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
