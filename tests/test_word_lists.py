"""Word lists as teachers write them."""

import subprocess
import sys
from pathlib import Path

import docx
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import read_csv

from elva import ElvaError, load_items, parse_items, read_responses
from elva.errors import ModelError
from elva.intake import senses
from elva.intake.list_files import read_file, read_text
from elva.intake.word_lists import BUILT_IN, parse_words
from elva.pipelines.stages import MatchItems
from elva.text import words
from elva.words import bank

WORDS = ["habitat", "food chain", "cold-blooded"]
HOME, FOOD, COLD = "where an animal lives, eats and sleeps", "who eats what", "needing the sun"
DEFINED = [("habitat", (HOME,)), ("food chain", (FOOD,)), ("cold-blooded", (COLD,))]
TREE, DOG = bank.senses_of("bark")
TREE_SKIN = "the outer covering of a tree trunk"


def read(text):
    return [(x.item.word, x.item.definitions) for x in read_text(text, Path("list.txt"))]


def saved(text, name="list.txt"):
    Path(name).write_text(text, encoding="utf-8")
    return name


@pytest.mark.parametrize(
    "text",
    [
        "habitat\nfood chain\ncold-blooded\n",
        "Habitat, Food Chain, and Cold-Blooded.",
        "habitat; food chain; cold-blooded",
        "habitat,\nfood chain,\ncold-blooded",
        "habitat, food chain\ncold-blooded",
        "habitat, food chain and cold-blooded",
        '"habitat","food chain","cold-blooded"',
        "habitat\tfood chain\tcold-blooded",
        "habitat   food chain   cold-blooded",
        "1. habitat\n2) food chain\n(3) cold-blooded",
        "1. habitat 2. food chain 3. cold-blooded",
        "1. habitat\t2. food chain\n3. cold-blooded",
        "1\thabitat\n2\tfood chain\n3\tcold-blooded",
        "1,habitat\n2,food chain\n3,cold-blooded",
        "a. habitat\nb. food chain\nc. cold-blooded",
        "• habitat\n\uf0b7\tfood chain\n- **cold-blooded**",
        "Unit 3: Ecosystems\nhabitat\nfood chain\ncold-blooded",
        "Science words, week 3\nhabitat\nfood chain\ncold-blooded",
        "Mrs. Example's Vocabulary\nName: ______ Date: ______\nhabitat\nfood chain\ncold-blooded",
        "Ecosystems\n\nhabitat\nfood chain\ncold-blooded",
        "Ecosystems\n1. Habitat\n2. Food chain\n3. Cold-blooded",
        "# Animals\nhabitat\nfood chain\ncold-blooded\nPlease study these with your child.",
        "Week 3: habitat, food chain\nWeek 4: cold-blooded, ",
        "Word,,\nhabitat,,\nfood chain,,\n,,\ncold-blooded,,",
        "Palabras\nhabitat (n.)\nfood chain [noun]\ncold-blooded adj.",
        "Word,Part of speech,Week\nhabitat,noun,1\nfood chain,noun,1\ncold-blooded,adj,2",
    ],
)
def test_a_bare_list(text):
    assert read(text) == [(word, ()) for word in WORDS]


@pytest.mark.parametrize(
    "line",
    [
        *("{} - {}", "{} – {}", "{}—{}", "{}- {}", "{}-{}", "{}: {}", "{} = {}", "{} means {}"),
        *("{}\t{}", "{1}\t{0}", "{}, {}", '{},"{}"', "{};{}", "{} | {}", "{}\n{}", "7. {} - {}"),
        *("{} (noun) - {}", "{} (n.) {}", "{} n. {}", "{}: (noun) {}", "{} - noun - {}"),
        *("{}, noun: {}", "{} - {} (n.)", "{}\tnoun\t{}", "4\t{}\t{}", "* **{}**: {}"),
        "{}\nDefinition: {}",
    ],
)
@pytest.mark.parametrize("title", ["", "Week 12 vocabulary\n\n"])
def test_words_with_definitions(line, title):
    assert read(title + "\n".join(line.format(word, text) for word, (text,) in DEFINED)) == DEFINED


@pytest.mark.parametrize(
    "headings",
    [
        "Vocabulary Word, Kid-friendly definition",
        "Vocab words,Student-Friendly Definition",
        "Key Term,What it means",
        "Science word,Definition (in your own words)",
        "Palabra de vocabulario,Significado",
        "Término,Definición para niños",
        "Word / Palabra,Definition / Definición",
        "Front,Back",
    ],
)
def test_headings_as_teachers_write_them(headings):
    rows = "\n".join(f'{word},"{text}"' for word, (text,) in DEFINED)
    assert read(f"Science words, October\n{headings}\n{rows}") == DEFINED


def test_looser_headings_give_examples_and_spanish_but_never_displace_plain_ones():
    text = (
        "Word,Definition,Kid definition,Non-example,Use it in a sentence,Spanish translation\n"
        "snorkel,a tube to breathe through,a straw,a hat,I swim with a snorkel.,esnórquel"
    )
    item = parse_items(text)["snorkel"]
    assert (item.definitions, item.examples, item.spanish) == (
        ("a tube to breathe through",),
        ("I swim with a snorkel.",),
        ("esnorquel",),
    )


@pytest.mark.parametrize(
    "taught",
    [
        "question, example, evidence",
        "vocabulary, sentence",
        "definition\nexample\nsentence\nunit\nweek\nlist\nnoun",
        "question, example, detail\nclaim, cite, infer, theme",
    ],
)
def test_words_that_look_like_headings_are_kept(taught):
    assert [word for word, _ in read(taught)] == taught.replace(",", "").split()


def test_wrapped_definitions_and_example_lines_join_their_word():
    text = "snorkel: a tube that a swimmer\nuses to get air\nExample: I lost my snorkel.\norbit"
    items = parse_items(text)
    assert list(items) == ["snorkel", "orbit"]
    assert items["snorkel"].definitions == ("a tube that a swimmer uses to get air",)
    assert items["snorkel"].examples == ("I lost my snorkel.",)


def test_lines_that_are_not_read_are_named(elva):
    result = elva("words", saved("Week 3\norbit\ngravity\nPlease study these at home."))
    assert "'Week 3' (line 1), 'Please study these at home.' (line 4)" in result.stderr


@pytest.mark.parametrize("headed", [True, False])
@pytest.mark.parametrize("defined", [True, False])
def test_workbooks_and_word_files(headed, defined):
    rows = [["Vocabulary word", "Meaning"]] * headed + [[w, text] for w, (text,) in DEFINED]
    rows = [row if defined else row[:1] for row in rows]
    book, document = openpyxl.Workbook(), docx.Document()
    for row in (["Unit 3 words"], [], *rows):
        book.active.append([None, *row])
    book.save("list.xlsx")
    document.add_heading("Animals")
    table = document.add_table(len(rows), len(rows[0]))
    for row, cells in zip(rows, table.rows, strict=True):
        for text, cell in zip(row, cells.cells, strict=True):
            cell.text = text
    document.save("list.docx")
    expected = DEFINED if defined else [(word, ()) for word in WORDS]
    for name in ("list.xlsx", "list.docx"):
        assert [(x.item.word, x.item.definitions) for x in read_file(Path(name))] == expected


def test_a_bare_word_accepts_every_sense():
    assert parse_items("Bark") == {"bark": bank.as_item([TREE, DOG])}


@pytest.mark.parametrize(
    ("text", "sense"),
    [
        ("bark (noun)", TREE),
        ("bark (v.)", DOG),
        ("bark (of a tree)", TREE),
        ("bark\tladrar", DOG),
        ("word,sense\nbark,2", DOG),
        ("word,definition,sense\nbark,,dog", DOG),
    ],
)
def test_a_hint_picks_the_sense(text, sense):
    assert parse_items(text) == {"bark": bank.as_item([sense])}


def test_a_hint_that_fits_no_sense_is_named():
    (word,) = parse_words("bark (adverb)")
    assert word.senses == (TREE, DOG)
    assert "no sense of 'bark' like 'adverb'" in word.problem


@pytest.mark.parametrize(
    ("definition", "picked"),
    [
        (TREE_SKIN, [TREE]),
        ("the noise that a puppy makes", [DOG]),
        ("la capa que cubre un árbol", [TREE]),
        ("a sailing ship with three masts", []),
    ],
)
def test_her_definition_wins_and_picks_the_sense(definition, picked):
    item = parse_items(f"bark - {definition}")["bark"]
    assert item.definitions == (definition,)
    assert item.examples == tuple(sense.example for sense in picked)
    assert item.spanish == (bank.as_item(picked).spanish if picked else ())
    assert item.written == tuple(sample for sense in picked for sample in sense.samples)


def test_a_list_still_loads_when_the_encoder_cannot(monkeypatch):
    def offline(_):
        raise ModelError("No connection.")

    monkeypatch.setattr(senses, "likeness", offline)
    (word,) = parse_words("bark - woof")
    assert (word.item.definitions, word.senses) == (("woof",), ())


def test_plain_lists_need_no_torch():
    name = saved(f"habitats\nbark - {TREE_SKIN}\nsnorkel - a tube for air")
    code = f"import elva, sys; elva.load_items(); elva.load_items({name!r}); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert b"torch" not in loaded.split()


def test_the_built_in_items_keep_their_definitions_and_gain_written_answers():
    items = load_items()
    assert [(i.word, "|".join(i.definitions), *i.examples) for i in items.values()] == [
        (row["word"], row["definition"], row["example"]) for row in read_csv(BUILT_IN)
    ]
    assert all(
        item.written == bank.senses_of(word)[0].samples != () for word, item in items.items()
    )
    assert "version" not in items["adaptation"].spanish


def test_an_inflected_word_keeps_her_spelling_and_matches_either(tmp_path):
    items = parse_items("leaves")
    assert items["leaves"].definitions == bank.senses_of("leaf")[0].definitions
    for name in ("01_leaves_def.wav", "02_leaf_def.wav"):
        (tmp_path / name).touch()
    matched = MatchItems(items)(read_responses(tmp_path, items=items))
    assert [(r.student, r.word, r.reasons) for r in matched] == [
        ("01", "leaves", ()),
        ("02", "leaves", ()),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no words"),
        ("Week 3 vocabulary", "holds no words"),
        ("word,definition\n", "header but no rows"),
        ("zorbit\nflurb", "No word can be scored"),
        ("orbit\n" * 5001, "limit of 5,000"),
        ("orbit, " * 5001, "limit of 5,000"),
        ("x" * 1_000_001, "limit of 1,000,000"),
    ],
    ids=range(7),
)
def test_a_list_that_cannot_be_used_is_refused(text, message):
    with pytest.raises(ElvaError, match=message):
        parse_items(text)


def test_pasted_text_names_no_files():
    assert parse_items("word,definition,picture\nsnorkel,a tube,a.png")["snorkel"].picture == ""


@given(
    st.lists(
        st.sampled_from([entry[0].word for entry in bank.entries()]),
        min_size=3,
        max_size=8,
        unique=True,
    ),
    st.sampled_from(["\n", ", ", ";", "\r\n", "\n\n", "\t"]),
    st.sampled_from([str, str.title, str.upper]),
)
def test_any_bank_words_are_read_as_listed(listed, separator, case):
    assert list(parse_items(case(separator.join(listed)))) == listed


@given(st.lists(st.sampled_from([*"\n\t,;:-|()[]\"'. #•1é\x00", "orbit", "word", "n.", "a b c d"])))
def test_any_text_is_read_or_refused(pieces):
    try:
        found = read_text("".join(pieces), Path("list.txt"))
    except ElvaError:
        return
    assert all(words(listed.item.word) for listed in found)
