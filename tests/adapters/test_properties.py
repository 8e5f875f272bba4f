"""Each input gives a result or a clear error, and what is written reads back."""

import csv
import gzip
import io
import json
import math

import pyoxigraph as ox
import pytest
from hypothesis import given, settings, strategies as st

from hetnet.core.errors import InputError
from hetnet.core.query_check import check_query
from hetnet.formats import Reading, ReadOptions, Source, load, read_label_rows, read_table
from hetnet.formats.json import json_values
from hetnet.graph.paths import Path
from hetnet.text import Analyzer
from hetnet_adapters.datasets.vectors import SparseRows
from hetnet_adapters.tables.numbers import notation_of, number

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=40)
cells = st.text('ab1é ,;|\t"\n', max_size=8).map(lambda text: f"x{text}y")
records = st.dictionaries(cells, cells | st.lists(st.integers()), min_size=1, max_size=3)
damages = st.tuples(
    st.integers(0, 999),
    st.integers(0, 9),
    st.lists(st.sampled_from(b'\0\t\n\r ",;|<{[-.1e\xff'), max_size=3),
)


def damaged(data, damage):
    place, removed, inserted = damage
    start = place % len(data)
    return data[:start] + bytes(inserted) + data[start + removed :]


def result_of(function, *arguments, **options):
    """The result, or None after an error that says where the fault is and what to do."""
    try:
        return function(*arguments, **options)
    except InputError as error:
        assert error.file and error.cure, error
        return None


@seeded
@given(
    st.lists(st.tuples(cells, cells, cells).map(list), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
)
def test_what_csv_writes_reads_back(rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([["id", "a", "b"], *rows])
    assert read_table(Source.of_bytes(text.getvalue().encode(), "a.csv", "utf-8")).rows == rows


@seeded
@given(st.lists(records, min_size=1, max_size=4))
def test_what_json_writes_reads_back(objects):
    lines, indented = ("\n".join(json.dumps(o, indent=i) for o in objects) for i in (None, 1))
    for text in (lines, indented, json.dumps(objects), json.dumps(objects, indent=1)):
        values = json_values(Source.of_bytes(text.encode(), "a.json"), Reading(ReadOptions()))
        assert [value for _, value in values] == objects


TABLE = b'id,title,tags,n,label\n1,"On, graphs",a|b,1.5,x\n2,On joins,b,2,y\n'
FILES = {
    "a.csv": TABLE,
    "a.csv.gz": gzip.compress(TABLE, mtime=0),
    "e.tsv": b"source\ttarget\tweight\na\tb\t1\nb\tc\t2\n",
    "a.jsonl": b'{"id": 1, "v": [0.5, 1], "o": {"k": "x"}}\n{"id": 2, "v": [1.5, 1]}\n',
    "a.json": b'[{"id": 1, "t": "a"},\n {"id": 2, "t": null}]',
    "a.nt": b'<a:a> <a:p> "x"@en .\n_:b <a:p> <a:a> .\n',
    "a.jsonld": b'{"@context": {"p": "a:p"}, "@id": "a:a", "p": [1, {"p": "x"}]}',
    "a.graphml": b'<graphml><key id="k"/><graph><node id="a"><data key="k">1</data></node>'
    b'<edge source="a" target="a"/></graph></graphml>',
    "a.sgm": b'<REUTERS NEWID="1"><TOPICS><D>a</D></TOPICS><TEXT>x &#3;</TEXT></REUTERS>',
}
FOLDERS = {
    "linqs": {"a.content": b"a\t0\t1\tx\nb\t1\t0\ty\n", "a.cites": b"a\tb\n"},
    "hgb": {
        "node.dat": b"0\ta\t0\t0.0,1.5\n1\tb\t1\n",
        "link.dat": b"0\t1\t0\t1.0\n",
        "label.dat": b"0\ta\t0\t0,1\n",
        "info.dat": b'{"node.dat": {"node type": {"0": "paper"}}}',
    },
    "four-area": {
        **{f"{name}.txt": b"1\tA name\n" for name in ("paper", "author", "conf")},
        **{f"{name}.txt": b"1\t1\n" for name in ("paper_author", "paper_conf", "conf_label")},
    },
    "texts": {"a/1.txt": b"Some words\n", "b/2.txt": b"Other words\n"},
}


@pytest.mark.parametrize("name", FILES)
@seeded
@given(damages, st.booleans())
def test_a_damaged_file(name, damage, skip_bad):
    result_of(load, Source.of_bytes(damaged(FILES[name], damage), name), skip_bad=skip_bad)


@pytest.mark.parametrize("name", FOLDERS)
@seeded
@given(damage=damages, choice=st.integers(0, 11), skip_bad=st.booleans())
def test_a_damaged_member_of_a_folder(zipped, name, damage, choice, skip_bad):
    files = FOLDERS[name]
    member = list(files)[choice % len(files)]
    data = zipped(files | {member: damaged(files[member], damage)})
    result_of(load, Source.of_bytes(data, "set.zip"), skip_bad=skip_bad)


@seeded
@given(damage=damages)
def test_a_damaged_archive(zipped, damage):
    data = damaged(zipped({"a.csv": TABLE}), damage)
    result_of(lambda: load(Source.of_bytes(data, "a.zip")))


@seeded
@given(damage=damages, skip_bad=st.booleans())
def test_a_damaged_label_table(tmp_path_factory, damage, skip_bad):
    path = tmp_path_factory.getbasetemp() / "damaged-labels.csv"
    path.write_bytes(damaged(b'entity,label\n007,NA\nb,"x|y"\nc,x\n', damage))
    assert all(row.entity for row in result_of(read_label_rows, path, skip_bad=skip_bad) or ())


@seeded
@given(st.integers(-(10**12), 10**12), st.lists(st.text("0123,.-/ e$Mar²", max_size=11)))
def test_numbers_and_dates(cents, odd):
    english = f"{cents / 100:,.2f}"
    continental = english.translate(str.maketrans(",.", ".,"))
    assert number(english) == number(continental, ",") == cents / 100
    for value in map(notation_of(odd, None)[0].value, odd):
        assert not isinstance(value, float) or math.isfinite(value)


@seeded
@given(st.lists(st.just(0.0) | st.floats(-1e6, 1e6, width=32), min_size=1, max_size=9))
def test_feature_vectors_read_back(values):
    rows = SparseRows()
    rows.add(0, ",".join(map(str, values)), ",")
    assert rows.matrix().toarray().tolist() == [values]


@seeded
@given(st.lists(st.text(max_size=20) | st.just("the graphs of 図書館"), min_size=1, max_size=3))
def test_counts_agree_with_terms(texts):
    counted = Analyzer().analyse(texts)
    for text, row in zip(texts, counted.counts().toarray(), strict=True):
        terms = [term for term, n in zip(counted.terms, row, strict=True) for _ in range(int(n))]
        assert terms == sorted(Analyzer().terms(text))


paths = st.recursive(
    st.sampled_from(["author", "venue", "dcterms:creator"]),
    lambda inner: st.builds(
        str.format, st.sampled_from(["^{}", "({})", "{}/{}", "{} | {}"]), inner, inner
    ),
    max_leaves=8,
)


@seeded
@given(text=paths, damage=st.text("^/|()<> a", max_size=2), place=st.integers(0, 99))
def test_a_path_reads_back_or_is_refused(library, text, damage, place):
    path = Path.parse(text, library)
    assert Path.parse(str(path), library) == path
    try:
        assert Path.parse(text[: place % len(text)] + damage, library).alternatives
    except InputError as error:
        assert error.cure


QUERY = b'SELECT ?service { ?service e:service "a service" FILTER(1 < 2) } # service'


@seeded
@given(damages)
def test_the_query_check_agrees_with_the_engine(damage):
    query, prefixes = damaged(QUERY, damage).decode("latin-1"), {"e": "e:"}
    try:
        expected = [v.value for v in ox.Store().query(query, prefixes=prefixes).variables]
    except SyntaxError:
        expected = None
    assert result_of(check_query, query, prefixes) == expected
