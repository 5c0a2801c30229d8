"""What `striate distinctness` says about a table of targets."""

from __future__ import annotations

import sys
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from striate.target import DistinctnessTable


def report_ranking(table: DistinctnessTable, most: int = 20) -> None:
    """Print the targets that are easiest to find, for each framing."""
    groups = defaultdict(list)
    for index, row in enumerate(table.rows):
        if index not in table.failures:
            groups[row["framing"]].append((row["distinctness"], index))
    if len(groups) > 1:
        print(
            "warning: framing changes the score, so pictures of different sizes are ranked apart; "
            "give each its pixels_per_degree to compare them",
            file=sys.stderr,
        )
    for name, scored in groups.items():
        print(f"easiest to find first{f' ({name})' * (len(groups) > 1)}:")
        scored.sort(key=lambda pair: -pair[0])
        for rank, (score, index) in enumerate(scored[:most], 1):
            print(f"  {rank:>2}  {score:+.2f}  row {index + 1}: {table.scenes[index]}")
        if len(scored) > most:
            print(f"  and {len(scored) - most} more")


def report_agreement(table: DistinctnessTable, path: Path) -> None:
    """Print and write how well each measure agrees with the search times."""
    from striate import io
    from striate.psychophysics import FEWEST_TARGETS, agreement
    from striate.target import MEASURES

    columns = ("measure", "targets", "spearman", "low", "high")
    lines = []
    for measure in MEASURES:
        rows, times, backgrounds = table.timed(measure)
        if len(rows) >= FEWEST_TARGETS:
            found = agreement([row[measure] for row in rows], times, clusters=backgrounds)
            lines.append((measure, len(rows), found.spearman, found.low, found.high))
    if not lines:
        print(f"no agreement: it needs a time column with {FEWEST_TARGETS} times", file=sys.stderr)
        return
    io.write_table(path, columns, [dict(zip(columns, line, strict=True)) for line in lines])
    print("agreement with search speed (Spearman, 95% interval):")
    for measure, count, spearman, low, high in lines:
        interval = f"{spearman: .2f}  ({low:.2f} to {high:.2f})"
        print(f"  {measure:<20}{interval if spearman == spearman else ' constant'}  n = {count}")
    print(f"wrote {path}")
