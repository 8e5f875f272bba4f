"""MARC: links, character sets, and headings that return as they were learned."""

import pymarc
import pytest
from lxml import etree

import hetnet
from hetnet.core.errors import InputError
from hetnet.formats import Source


def fields(data, **options):
    """Each record's fields as pymarc reads them, in the notation of the `marc` fixture."""
    return [
        [
            f"{f.tag} {f.data}"
            if f.control_field
            else f"{f.tag} {''.join(f.indicators)}" + "".join(f"${c}{v}" for c, v in f.subfields)
            for f in record.fields
        ]
        for record in pymarc.MARCReader(data, **options)
    ]


def load(data, **options):
    return hetnet.load(Source.of_bytes(data, "a.mrc", options.get("encoding")), **options)


@pytest.mark.parametrize("suffix", [".mrc", ".xml"])
def test_only_the_field_that_an_883_is_for_is_replaced(write, marc, suffix):
    holdings = [
        "852 0 $81$aHere",
        "853 20$81$av.",
        "863 40$81.1$a5",
        "900   $81\\c$ax",
        "952   $81",
    ]
    earlier = ["650  4$81\\p$aOld", "883 0 $81\\p$ahetnet$c0.500$d20200101"]
    data = marc("001 7", "245 00$aT", earlier[0], *holdings[:3], earlier[1], *holdings[3:])
    written = write("a.mrc", data, suffix=suffix)
    (found,) = fields(write(f"a{suffix}", written, suffix=".mrc"))
    assert [f for f in found if f[:3] != "883"] == [
        "001 7",
        "245 00$aT",
        "650  4$82\\p$aCod",
        *holdings,
    ]


def test_another_producer_s_field_with_the_same_number_stays(write, marc):
    theirs = ["650  7$81\\p$aEel$2gnd", "883 0 $81\\p$aaep"]
    data = marc("001 7", theirs[0], "650  4$81\\p$aOld", theirs[1], "883 0 $81\\p$ahetnet")
    assert write("a.mrc", data, []) == marc("001 7", *theirs)


def test_an_unchanged_mark_keeps_its_date(write, marc):
    data = marc("001 7", "650  4$81\\p$aCod", "883 0 $81\\p$ahetnet$c0.750$d20200101")
    assert write("a.mrc", data) == data


@pytest.mark.parametrize(("method", "count"), [("0", 1), ("1", 1), (" ", 1), ("2", 2)])
def test_a_machine_s_heading_is_no_label(marc, method, count):
    graph = load(marc("001 7", "650  0$aCod", "650  7$81\\p$aEel", f"883 {method} $81\\p$aaep"))
    assert graph.entities("class").names == ["Cod", "Eel"][:count]


MARC8 = (
    "001 7",
    "066   $c)N",
    b"245 00$a\x88The \x89\xe2ete a\x8db\x8ec &#x0915; \xe2&#x03B1;",
    b"880 00$6245-01$a\x1b)N\xcd\xc9\xd2\x1b)!E \xe8u \x1b$1!0!\x1b(B H\x1bb2\x1bsO",
    "SYS 000123456",
)


def test_marc8_stays_for_a_latin_label(write, marc):
    written = write("a.mrc", data := marc(*MARC8, coding=" "), ["Łódź"])
    assert b"\x1fa\xa1\xe2od\xe2z\x1e" in written and written[9:10] == b" "
    assert write("a.mrc", written, []) == data


def test_marc8_keeps_every_value_in_utf8(write, marc):
    written = write("a.mrc", marc(*MARC8, coding=" "), ["Треска"])
    title, original = "245 00$a\x98The \x9céte a\u200db\u200cc क ά", "880 00$6245-01$aмир ü 一 H₂O"
    assert write("a.mrc", written, []) == marc("001 7", title, original, "SYS 000123456")
    assert "$aТреска".replace("$", "\x1f").encode() in written


def test_a_local_control_field_survives_both_syntaxes(write, marc):
    data = marc("001 7", "245 00$aT", "SYS 000123456", "FMT BK")
    xml = write("a.mrc", data, [], suffix=".xml")
    found = [(f.get("tag"), f.text) for f in etree.fromstring(xml).iter("{*}controlfield")]
    assert found == [("001", "7"), ("SYS", "000123456"), ("FMT", "BK")]
    assert write("a.xml", xml, [], suffix=".mrc") == data


@pytest.mark.parametrize("coding", "a ")
@pytest.mark.parametrize(
    "title",
    [b"P\xe3eche \xe1a l'\xe2et\xe2e", "Pêche à l'été".encode(), "Pêche à l'été".encode("latin-1")],
)
def test_the_bytes_tell_the_character_set_and_not_the_leader(marc, title, coding):
    assert load(marc("001 7", b"245 00$a" + title, coding=coding)).naming.name(0) == "Pêche à l'été"


def test_a_doubtful_record_follows_its_file_or_the_named_encoding(write, marc):
    titles = ["Le général", "Café à côté", "Études du marché"]
    records = [
        marc(f"001 {i}", f"245 00$a{t}".encode("latin-1"), coding=" ") for i, t in enumerate(titles)
    ]
    assert load(b"".join(records)).entities("paper").names == titles
    assert load(records[0], encoding="latin-1").naming.name(0) == titles[0]
    assert b"S&#x00F8;r" in write("a.mrc", b"".join(records), ["Sør"])
    assert b"S\xf8r" in write("a.mrc", records[0], ["Sør"], encoding="latin-1")
    xml = etree.fromstring(write("a.mrc", b"".join(records), [], suffix=".xml"))
    assert [part.text for part in xml.iter("{*}subfield")] == titles


def test_damaged_utf8_is_not_taken_for_another_encoding(marc):
    assert load(marc("001 7", "245 00$aété".encode() + b"$\xb9x")).naming.name(0) == "été"
    with pytest.raises(InputError, match="record 1 cannot be read: it is not utf-8"):
        load(marc("001 7", "245 00$aété à".encode()[:-1]))


def test_lengths_that_count_characters_are_read_and_mended(write, marc):
    data = marc("001 7", "100 1 $aMas?r, A", "245 00$aCod").replace(b"?", "â".encode())
    assert load(data).entities("author").names == ["A. Masâr"]
    assert fields(write("a.mrc", data))[0][1:4] == [
        "100 1 $aMasâr, A",
        "245 00$aCod",
        "650  4$81\\p$aCod",
    ]


def test_fields_that_are_stored_in_another_order_keep_it(write):
    data = b"00060nam a2200049   4500001000200008245000800000\x1e00\x1faCod\x1e7\x1e\x1d"
    written = write("a.mrc", data, ["Eel"])
    assert fields(written)[0][:3] == ["001 7", "245 00$aCod", "650  4$81\\p$aEel"]
    assert write("a.mrc", written, []) == data


def test_a_record_at_the_length_limit_is_refused_by_name(write, marc):
    data = marc("001 big", *[f"500   $a{'x' * 9976}"] * 10)
    assert 99_950 < len(data) <= 99_999
    with pytest.raises(InputError, match=r"'big' is too long.*MARCXML"):
        write("a.mrc", data)
    assert b"hetnet" in write("a.mrc", data, suffix=".xml")


HEADINGS = {
    "plays drama": "600 10$aIbsen, Henrik,$d1828-1906$xCriticism.",
    "creation flood": "630 00$aBible.$pGenesis.",
    "hymns praise": "630 00$aBible.$pPsalms.",
    "vikings kings": "651  0$aNorway$xHistory.",
    "fjords granite": "651  0$aNorway$xGeology.",
    "planet orbit": "650  7$aMercury$0(DE-588)1$2gnd",
    "metal poison": "650  7$aMercury$0(DE-588)2$2gnd",
    "sagas bishops": "651  7$aIceland$xHistory$0(XX)7$2local",
    "geysers basalt": "651  7$aIceland$xGeology$0(XX)7$2local",
    "trawl nets": "650  7$aturska$2yso/fin$0http://example.org/yso/p1",
}
NUMBERS = {"quantum spin": "082 04$a530.12$223", "trawl nets": "082 04$a639.2$223"}
TERMS = {"quantum spin": "653  0$aphysics", "trawl nets": "653  0$afisheries"}


@pytest.mark.parametrize(
    ("label", "learned"), [("subject", HEADINGS), ("082", NUMBERS), ("keyword", TERMS)]
)
def test_a_model_writes_each_heading_as_it_learned_it(run, tmp_path, marc, label, learned):
    old, new, model, out = (tmp_path / name for name in ("a.mrc", "b.mrc", "m.hetnet", "c.mrc"))
    examples = [*learned.items()] * 3
    old.write_bytes(
        b"".join(marc(f"001 a{i}", f"245 00$a{t} {i}", h) for i, (t, h) in enumerate(examples))
    )
    new.write_bytes(b"".join(marc(f"001 b{i}", f"245 00$aNew {t}") for i, t in enumerate(learned)))
    assert run("train", old, "--label", label, "--model", "rocchio", "-o", model).status == 0
    result = run("predict", model, new, "-o", out)
    assert result.status == 0, result.err
    found = [
        [f.replace("$81\\p", "") for f in r if f[:3] not in "001 245 883"]
        for r in fields(out.read_bytes())
    ]
    assert found == [[heading] for heading in learned.values()]


def test_a_class_for_several_headings_returns_as_what_they_share(write, marc):
    subjects = ["650  0$aShips$xHistory$0(DLC)1", "650  0$aShips$vMaps."]
    data = b"".join(marc(f"001 {i}", f"245 00$aT{i}", s) for i, s in enumerate(subjects))
    assert "class" not in load(data, label="650").types
    assert "650  0$81\\p$aShips" in fields(write("a.mrc", data, ["Ships"], label="650"))[0]


def test_a_main_heading_gets_no_subdivision_that_was_not_learned(write, marc):
    data = marc("001 7", "651  0$aNorway$xHistory$0(DLC)1")
    assert "651  0$81\\p$aNorway" in fields(write("a.mrc", data, ["Norway"]))[0]


def test_a_concept_with_no_example_is_written_like_its_vocabulary(write, marc):
    unseen = hetnet.graph.Class("u", ("hauki",), "http://example.org/yso/p2")
    written = write("a.mrc", marc("001 7", HEADINGS["trawl nets"]), [unseen])
    assert "650  7$81\\p$ahauki$0http://example.org/yso/p2$2yso/fin" in fields(written)[0]
