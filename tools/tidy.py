"""Run clang-tidy on the library and its bindings: python tools/tidy.py BUILD_FOLDER.

A kernel is compiled once per SIMD level, and checked once, at the last.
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
    sources = Path(__file__).resolve().parents[1] / "cpp"
    commands = {
        entry["file"]: entry
        for entry in json.loads((build / "compile_commands.json").read_text())
        if Path(entry["file"]).resolve().is_relative_to(sources)
    }
    for entry in commands.values():  # another compiler's precompiled header cannot be read
        entry["command"] = re.sub(r" -Winvalid-pch .*cmake_pch\.hxx", "", entry["command"])
    failures = 0
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        Path(folder, "compile_commands.json").write_text(json.dumps(list(commands.values())))

        def check(file: str) -> subprocess.CompletedProcess[str]:
            command = ["clang-tidy", "--quiet", "-p", folder, "--extra-arg=-w", file]
            return subprocess.run(command, capture_output=True, text=True)

        for done in pool.map(check, commands):
            if done.returncode:
                failures += 1
                print(done.stdout, done.stderr, flush=True)
    print(f"clang-tidy: {len(commands)} files, {failures} with findings")
    return int(failures > 0 or not commands)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
