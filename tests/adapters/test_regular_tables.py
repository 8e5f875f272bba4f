"""Delimited text that is read in bulk gives what the careful reader gives."""

import random
import warnings

import numpy as np
import pytest

from hetnet import InputError
from hetnet.formats import Reading, ReadOptions, Source, layout, regular, tables
from hetnet.formats.grid import Cells, Grid
from hetnet.formats.lists import split, split_all

PLAIN = ["a", "b c", "007", "1.0", "NA", "", "", "é", "e\u0301", " x ", "\xa0y", "'=1", '5" disk']
QUOTED = ['"a,b;c\td"', '""', '"say ""hi"""', '" q "', '"NA"']
SPANNING = ['"two\nlines"', '"\r\n"', '"cr\rend"']
ODD = [' "a,b"', '"a" ', '"a"b', '"open', " '=1", '" \'=1"', "a,b;c\td", "\0", "\ufeff", "\x1a"]


def drawn(draw):
    separator, width = draw.choice(",,;\t|"), draw.randint(2, 4)
    pool = PLAIN + draw.choice([[], QUOTED, QUOTED + SPANNING])
    header = draw.sample(["id", '"label"', "text", " n  m", "", "x"], width)
    rows = [draw.choices(pool, k=width) for _ in range(draw.choice([0, 1, 5, 60]))]
    for row in (header, [""] * width, [""], [" "] * width):
        if draw.random() < 0.3:
            rows.insert(draw.randint(0, len(rows)), list(row))
    if rows and draw.random() < 0.3:
        draw.choice(rows)[-1] = draw.choice(ODD)
    above = draw.choice([[], [], [], [["A title", *[""] * (width - 1)]], [[f"sep={separator}"]]])
    units = draw.choice([[], [], [["-"] * width]])
    below = draw.choice([[], [], [["Total", *["3"] * (width - 1)]], [["cut"]]])
    end = draw.choice(["\n", "\r\n", "\r"])
    text = end.join(map(separator.join, [*above, header, *units, *rows, *below]))
    return (text + draw.choice(["", end])).encode(draw.choice(["utf-8", "utf-8-sig", "utf-16"]))


def outcome(data, **options):
    reading = Reading(ReadOptions(skip_bad=len(data) % 2 == 0))
    try:
        with warnings.catch_warnings(action="ignore"):
            found = tables.read_tables(Source.of_bytes(data, "a.csv"), reading, **options)
    except InputError as error:
        return str(error)
    return reading.builder.report.warnings, [
        (t.header, t.header_line, list(t.rows), list(t.lines), t.last_lines, t.separator)
        for t in found
    ]


@pytest.mark.parametrize("seed", range(2))
def test_the_same_table_warnings_or_error(seed, monkeypatch):
    draw, in_bulk, found = random.Random(seed), regular.regular_rows, []
    monkeypatch.setattr(regular, "regular_rows", lambda *a: found.append(r := in_bulk(*a)) or r)
    monkeypatch.setattr(regular, "_BLOCK", 200)
    monkeypatch.setattr(layout, "_SAMPLE", 10)
    for _ in range(150):
        data = drawn(draw)
        options = {"quotes": draw.random() < 0.9, "ragged": draw.random() < 0.2}
        monkeypatch.setattr(tables, "_WORTH_ARROW", 0)
        quick = outcome(data, **options)
        monkeypatch.setattr(tables, "_WORTH_ARROW", 1 << 20)
        assert quick == outcome(data, **options), data
    assert sum(rows is not None for rows in found) > 40


def test_a_byte_that_is_no_text_is_reported_with_its_line():
    data = b"\xef\xbb\xbfid,text\n" + b"1,a few words\n" * 50_000 + b"2,\xff\n"
    assert "line 50002" in outcome(data).replace(":", " line ")


@pytest.mark.parametrize("width", [1, 3, 70])
def test_a_grid_reads_like_its_rows(width):
    rng = np.random.default_rng(width)
    rows = rng.choice(["", "a", "b"], (12, width))[rng.integers(12, size=40)].tolist()
    grid, is_kept = Grid.of(rows, width), rng.random(40) < 0.5
    kept = [row for row, keep in zip(rows, is_kept, strict=True) if keep]
    assert grid == rows
    assert grid.where(is_kept) == grid[is_kept] == kept
    assert grid.where(is_kept).columns[0].values == list(dict.fromkeys(row[0] for row in kept))
    assert grid.are_first().tolist() == [rows.index(row) == n for n, row in enumerate(rows)]
    assert list(Cells.stacked(grid.columns)) == [row[i] for i in range(width) for row in rows]


@pytest.mark.parametrize("separator", [None, "|", ";", ", "])
@pytest.mark.parametrize("more", ["", "\x1f", "&amp;"])
def test_a_column_is_split_as_its_cells_are(separator, more):
    draw = random.Random(0)
    cells = ["".join(draw.choices([*"ab |;,", more], k=draw.randrange(6))) for _ in range(200)]
    rows, items = split_all(Cells.of(cells), separator)
    expected = [(row, item) for row, cell in enumerate(cells) for item in split(cell, separator)]
    assert list(zip(rows.tolist(), items, strict=True)) == expected
    assert items.values == list(dict.fromkeys(items))
