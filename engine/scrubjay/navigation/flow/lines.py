"""When a line ran, how often, and which lines never did."""

import ast
from collections.abc import Mapping

import numpy as np

from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.navigation.scanning import (
    FORWARD,
    Mask,
    Steps,
    all_matches,
    blocks,
    per_recording,
    site_tables,
    sites_where,
)
from scrubjay.recording.recording import Columns, Recording
from scrubjay.source.outline import outline
from scrubjay.source.statements import head_lines, lines_of

# `latest_runs` is asked at every redraw, so it looks no further back than this.
LOOK_BACK = 20_000

LineCounts = dict[str, dict[int, int]]


def line_sites(recording: Recording, file: str, line: int) -> Mask:
    return sites_where(
        recording,
        lambda site: site.line == line and site.event == "line" and site.code.file == file,
    )


def line_runs(
    recording: Recording,
    file: str,
    line: int,
    frame: int | None = None,
    *,
    monitor: Monitor = UNWATCHED,
) -> Steps:
    """Every step at which the line began, in any frame or in one."""
    sites = line_sites(recording, file, line)

    def test(columns: Columns) -> Mask:
        found: Mask = sites[columns.site]
        return found if frame is None else found & (columns.frame == frame)

    return all_matches(recording, test, 0, len(recording) if sites.any() else 0, monitor)


@per_recording
def _known_counts(recording: Recording) -> LineCounts:
    return {}


def line_counts(
    recording: Recording, *, monitor: Monitor = UNWATCHED
) -> Mapping[str, Mapping[int, int]]:
    """How many times each line of each file ran."""
    if not _known_counts(recording):
        totals = np.zeros(len(recording.sites), np.int64)
        for low, high in blocks(0, len(recording), FORWARD, monitor):
            sites = recording.columns(low, high).site.astype(np.intp)
            totals += np.bincount(sites, minlength=len(totals))
        counts: LineCounts = {}
        for site, total in zip(recording.sites, totals.tolist(), strict=True):
            if site.event == "line" and total:
                lines = counts.setdefault(site.code.file, {})
                lines[site.line] = lines.get(site.line, 0) + total
        _known_counts(recording).update(counts)
    return _known_counts(recording)


def never_ran(recording: Recording, file: str, *, monitor: Monitor = UNWATCHED) -> set[int]:
    """The lines of statements that the run never began. None, if that cannot be known."""
    if recording.missing_steps:
        return set()
    ran = line_counts(recording, monitor=monitor).get(file, {})
    missed: set[int] = set()
    for node in ast.walk(outline(recording, file).tree):
        if isinstance(node, ast.ExceptHandler) and node.lineno not in ran:
            missed.add(node.lineno)
        elif isinstance(node, ast.stmt) and not _leaves_no_step(node):
            # Some versions of Python have no step for `try:` or `while True:` themselves.
            began = any(line in ran for line in lines_of(node))
            if not began:
                missed.update(head_lines(node))
    return missed


def _leaves_no_step(node: ast.stmt) -> bool:
    if isinstance(node, ast.Expr):
        return isinstance(node.value, ast.Constant)
    if isinstance(node, ast.AnnAssign):
        return node.value is None
    return isinstance(node, ast.Global | ast.Nonlocal)


def latest_runs(recording: Recording, index: int) -> dict[int, int]:
    """For each line, the latest step up to `index` at which this frame began it."""
    start = max(0, index + 1 - LOOK_BACK)
    columns = recording.columns(start, index + 1)
    tables = site_tables(recording)
    mine = (columns.frame == columns.frame[-1]) & tables.is_line[columns.site]
    newest_first = np.flatnonzero(mine)[::-1]
    lines, firsts = np.unique(tables.line_number[columns.site[newest_first]], return_index=True)
    return dict(zip(lines.tolist(), (newest_first[firsts] + start).tolist(), strict=True))
