"""A passage as a real page has it reads as its clean text does."""

import io
import textwrap
from pathlib import Path

import docx
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from reportlab.pdfgen.canvas import Canvas
from support import SAMPLES, write_table
from test_grade import published_layout

from benchmarks import page_forms as forms
from elva import Passage, grading_pipeline, hub
from elva.doubts import EMPTY_PAGES, SCANNED_PAGES, WITHOUT_KOZTAM
from elva.errors import ModelError
from elva.intake.passages import read_document, read_passages
from elva.pipelines import grading
from elva.scoring.readability.formulas import formulas
from elva.scoring.readability.prose import mend, tidy
from elva.scoring.readability.syllables import english_syllables

TEXTS = {path.stem: path.read_text(encoding="utf-8") for path in (SAMPLES / "passages").iterdir()}
CLEAN = {
    "en": "The river runs past our school in the spring. My friend Peter likes to watch the "
    "water. Sometimes I bring a well-made paper boat. It floats under the wooden bridge and "
    "disappears. We walk home together before the evening meal. Tomorrow we will "
    "build another boat with a taller mast and a brighter sail.",
    "tr": "Irmak okulumuzun yanından akıyor. İlkbaharda suyu çok yükseliyor. Arkadaşım Ayşe'nin "
    "küçük bir gemisi var. Gemi ışıkların altında yüzüyor. Akşam olunca birlikte eve "
    "dönüyoruz. Yarın yeni bir gemi yapacağız.",
}
PLAIN_FORMS = [name for name in forms.TEXT_FORMS if "no full stops or commas" not in name]


def read(content, name="passage.pdf"):
    Path(name).write_bytes(content)
    return read_document(Path(name), name)


@pytest.mark.parametrize("language", CLEAN)
@pytest.mark.parametrize("form", PLAIN_FORMS)
def test_each_form_tidies_to_the_clean_text(form, language):
    assert tidy(forms.TEXT_FORMS[form](CLEAN[language], language)) == CLEAN[language]


@pytest.mark.parametrize(
    ("page", "clean"),
    [
        ("It is a well-\nknown and won-\nderful place.", "It is a well-known and wonderful place."),
        ("She is twenty-\none and the neigh-\nbour", "She is twenty-one and the neighbour"),
        ("It is my mother-in-\nlaw's old car.", "It is my mother-in-law's old car."),
        ("It is a co-op. The co-\nop is new.", "It is a co-op. The co-op is new."),
        ("The infor- mation is im- portant to us.", "The information is important to us."),
        ("It was the Anglo-\nSaxon age of 410-\n1066.", "It was the Anglo-Saxon age of 410-1066."),
        ("Bu bir anne-\nbaba toplantı-\nsıydı.", "Bu bir anne-baba toplantısıydı."),
        ("Ben dün Ankara'\ndan bu eve geldim.", "Ben dün Ankara'dan bu eve geldim."),
        ("You need:\n- an egg\n- milk\nMix it all.", "You need. An egg. Milk. Mix it all."),
        ("• I see a cat • It is big", "I see a cat. It is big."),
        ("i see a cat\nit is big\nwe like it", "i see a cat. It is big. We like it."),
        ("I see it.\nIt runs\nIt hops\nWe go\nGo", "I see it. It runs. It hops. We go. Go."),
        ("WE SEE A CAT\nIT IS BIG\nWE LIKE IT", "We see a cat. It is big. We like it."),
        ("THİS İS THE BİG CAT AND İT İS MİNE.", "This is the big cat and it is mine."),
        ("Unit 4\nThe cat sat on\nPage 1\nUnit 4\nthe mat.\nPage 2", "The cat sat on the mat."),
        ("Name: ______ Date: __/__\nThe cat sat on the ____.\n_______", "The cat sat on the ____."),
        ("Adı Soyadı: ..........\nBu kedi çok güzel.", "Bu kedi çok güzel."),
        ("My Pup\n\nBen has a little pup. It is fun.", "My Pup. Ben has a little pup. It is fun."),
        ("We have a cat. We have a dog too.\nWhat They\nEat\nThey eat meat. It is red.",
         "We have a cat. We have a dog too. What They Eat. They eat meat. It is red."),
        ("We like the red fruit. It is good.\nNo one is buying\nTom's figs.",
         "We like the red fruit. It is good. No one is buying Tom's figs."),
        ("We went to see\nBen. He has a pup.", "We went to see Ben. He has a pup."),
        ("WE LIVE IN THE U.S. AND WE LIKE IT HERE.", "We live in the U. S. and we like it here."),
        ("Mom is not hap- py with the dog.", "Mom is not happy with the dog."),
    ],
)  # fmt: skip
def test_a_page_is_mended(page, clean):
    assert tidy(page) == clean


@pytest.mark.parametrize(
    "text",
    [
        *TEXTS.values(),
        "THE BIG DAY!\n\nNASA’s rocket rose… “GO!” they said. We saw two- and three-part ships.",
        "Ali kapıyı açtı.\n- Kim o?\n- Benim.\nAnnesi -çok yorgundu- içeri girdi. Ali sevindi.",
    ],
)
def test_clean_prose_is_left_exactly_as_it_is(text):
    assert mend(text) == text


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.sampled_from(sorted(TEXTS)), st.integers(20, 120))
def test_wrapping_changes_nothing(name, width):
    wrapped = textwrap.fill(TEXTS[name], width, break_on_hyphens=False, break_long_words=False)
    assert tidy(wrapped) == tidy(TEXTS[name])


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"\n\n  -.,:•\u00ad'\"\t", "cat", "THE", "İŞ", "Ben", "a) "])))
def test_mending_loses_no_word(pieces):
    def letters(text):
        return [c for c in text.replace("İ", "i").lower() if c.isalpha()]

    text = "".join(pieces)
    assert letters(tidy(text, "en")) == letters(text)


@pytest.mark.parametrize("language", CLEAN)
def test_a_pdf_is_read_in_order_without_its_furniture(language, launch):
    text = "\n".join([CLEAN[language]] * 7)
    browser = launch()
    printed = forms.chromium_pdf(browser.new_page(), text, language)
    browser.close()
    for content in (printed, forms.reportlab_pdf(text, language)):
        passage = read(content)
        assert (tidy(passage.text), passage.reasons) == (tidy(text), ())


def drawn(*kinds):
    """A PDF with a page of each of `kinds`: text, scan or blank."""
    stream = io.BytesIO()
    with PdfPages(stream) as pdf:
        for number, kind in enumerate(kinds, 1):
            figure = Figure((8, 11))
            figure.text(0.5, 0.03, str(number))
            if kind == "text":
                figure.text(0.1, 0.6, textwrap.fill(CLEAN["en"], 60))
                figure.text(0.3, 0.5, "DRAFT", rotation=45, size=60)
            if kind == "scan":
                figure.add_axes((0, 0, 1, 1), xticks=[], yticks=[]).imshow([[0, 1]], aspect="auto")
            pdf.savefig(figure)
    return stream.getvalue()


def test_pages_without_text_are_named():
    passage = read(drawn("text", "scan", "blank", "scan"))
    assert tidy(passage.text) == CLEAN["en"]
    assert passage.reasons == (SCANNED_PAGES.naming("2, 4"), EMPTY_PAGES.naming("3"))


def test_a_file_that_cannot_be_read_says_why():
    sound, long = forms.reportlab_pdf(CLEAN["en"], "en"), Canvas(None)
    for _ in range(301):
        long.showPage()
    for content, cause in (
        (drawn("scan", "scan"), "is scanned"),
        (drawn("blank"), "has no text"),
        (forms.reportlab_pdf(CLEAN["en"], "en", password="secret"), "locked with a password"),
        (sound[: len(sound) // 2], "damaged or incomplete"),
        (b"%PDF-1.4\nnothing\n%%EOF", "damaged or incomplete"),
        (long.getpdfdata(), "limit of 300 pages"),
    ):
        passage = read(content)
        assert passage.status == "error" and cause in passage.reasons[0]
    assert "damaged RTF" in read(rb"{\rtf1\uc text}", "a.rtf").reasons[0]


@pytest.mark.parametrize("name", ["a.rtf", "a.txt"])
def test_rtf_is_read_under_either_suffix(name):
    assert read(forms.rtf(CLEAN["tr"], "tr").encode(), name).text.strip() == CLEAN["tr"]


def test_a_list_in_word_or_markdown_keeps_its_items_apart():
    document = docx.Document()
    document.add_paragraph("Cats are pets. They need")
    for item in ("fresh water", "a warm bed"):
        document.add_paragraph(item, "List Bullet")
    document.save("list.docx")
    Path("list.md").write_text("Cats are pets. They need\n\n* fresh water\n* a warm bed\n")
    assert {tidy(p.text) for p in read_passages([Path("list.docx"), Path("list.md")])} == {
        "Cats are pets. They need. Fresh water. A warm bed."
    }


def test_files_of_one_name_get_distinct_ids():
    for file in ("a/x/story.txt", "b/x/story.txt", "b/x/other.txt", "c/story.txt"):
        Path(file).parent.mkdir(parents=True, exist_ok=True)
        Path(file).write_text("Text.")
    tables = [write_table(name, ("id", "text"), ("1", "Text.")) for name in ("s.csv", "t.csv")]

    def ids(*paths):
        return [passage.id for passage in read_passages([Path(path) for path in paths])]

    assert ids("a/x/story.txt", "c/story.txt") == ["x/story.txt", "c/story.txt"]
    assert ids("a", "b") == ["a/x/story.txt", "x/other.txt", "b/x/story.txt"]
    assert ids(*tables) == ["s.csv: 1", "t.csv: 1"]


@pytest.mark.parametrize(
    "story",
    [
        '"Come," said Ann, "and see, Tom."\n"No," said Tom, "not now," and he ran.',
        f"Of 3,000 boats, one sank. {CLEAN['en']}\nNow, 2,000 are left.",
    ],
)
def test_a_table_of_stories_may_hold_speech_and_numbers_over_several_lines(story):
    table = write_table("stories.csv", ("id", "text", "level"), ("a", story, 1))
    assert [passage.text for passage in read_passages([table])] == [story]


def test_flesch_kincaid_matches_a_worked_example():
    counts = {"make": 1, "table": 2, "baked": 1, "wanted": 2, "horses": 2, "lion": 2, "nation": 2}
    counts |= {"going": 2, "easier": 3, "didn't": 2, "something": 2, "well-known": 2, "1990": 1}
    assert {word: english_syllables(word) for word in counts} == counts
    # 8 words, 2 sentences and 13 syllables.
    assert formulas("The little lion sleeps. We wanted a banana.", "en") == {
        "flesch_kincaid": pytest.approx(0.39 * 4 + 11.8 * 13 / 8 - 15.59, abs=0.01)
    }


@pytest.fixture
def fresh_graders():
    grading._grader.cache_clear()
    yield
    grading._grader.cache_clear()


def test_a_stand_in_for_koztam_is_said_on_each_passage(monkeypatch, fresh_graders):
    def unreachable(repository, filename):
        raise ModelError(f"Could not download {repository}.")

    monkeypatch.setattr(hub, "fetch_file", unreachable)
    clean = TEXTS["tr-kedim"]
    passages = [Passage(id="p", text=text) for text in (clean, forms.capitals(clean, "tr"))]
    first, second = grading_pipeline()(passages)
    assert first.grade == second.grade
    assert WITHOUT_KOZTAM in first.reasons and WITHOUT_KOZTAM in second.reasons
    assert WITHOUT_KOZTAM not in grading_pipeline(model="builtin")(passages)[0].reasons
    with pytest.raises(ModelError, match="Could not download"):
        grading.Grade("koztam").grader("tr")


def test_published_weights_read_the_text_as_it_came(fresh_graders):
    torch.save({"state_dict": published_layout(), "coral_thresholds": [0.0] * 7}, "KOZTAM.pt")
    text = f"“Ayşe’nin gemisi…” dedi.Sonra  güldü.\n\n{CLEAN['tr']} {CLEAN['tr']}"
    shouted = forms.capitals(CLEAN["tr"], "tr")

    def windows(text, truncate):
        (passage,) = grading.Prepare().process([Passage(id="p", text=text)])
        return grading.Grade("KOZTAM.pt", hub.MINILM, truncate).windows(passage)

    assert windows(text, True) == windows(text, False) == [text]
    assert (windows(shouted, True), windows(shouted, False)) == ([shouted], [CLEAN["tr"]])
    assert " ".join(windows(f"{text} " * 12, False)).split() == text.split() * 12
