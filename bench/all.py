"""Run every benchmark in turn, each in a process of its own. Run nothing else meanwhile."""

import subprocess
import sys
from pathlib import Path

if __name__ == "__main__":
    here = Path(__file__)
    scripts = [
        path
        for path in sorted(here.parent.glob("*.py"))
        if path != here
        and not path.stem.endswith("_peer")
        and '__name__ == "__main__"' in path.read_text("utf-8")
    ]
    failed = [path.name for path in scripts if subprocess.run([sys.executable, path]).returncode]
    sys.exit(f"failed: {', '.join(failed)}" if failed else 0)
