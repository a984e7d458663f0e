import pytest

from elva import Recording, Response, load_items
from elva.pipelines.stages import DetectDontKnow, SetAsideExaminer

ITEMS = load_items()


def triage(text, word="erosion", task="definition", **fields):
    response = Response(word=word, task=task, transcript=text, **fields)
    return (SetAsideExaminer(ITEMS) | DetectDontKnow(ITEMS))([response])[0]


@pytest.mark.parametrize(
    "text",
    """D.K.|idk|I DON'T KNOW|i dont know that one|Uhh... I do not remember, miss|I'm not really sure
    |No idea!|I forgot what erosion is|Erosion? I haven't learned that|what's erosion
    |What does erosion mean?|Pass.|Next one please|I can't think of anything|It's like, um, I forgot
    |Someone who... DK|No lo sé|Mmm, no recuerdo|Se me olvidó|No sé qué significa erosión
    |¿Qué es erosión?|Nunca he escuchado esa palabra|Ni idea, maestra|???""".split("|"),
)
def test_giving_up_is_dk(text):
    assert (triage(text).status, triage(text).score) == ("DK", 0)


@pytest.mark.parametrize(
    "text", ["", "nr", "N/R", "No response", "Ummm, hmm", "[silence]", "Eh, mmm"]
)
def test_saying_nothing_is_nr(text):
    assert triage(text).status == "NR"


@pytest.mark.parametrize(
    ("word", "text"),
    [
        ("erosion", "I'm not sure, when dirt moves?"),
        ("erosion", "No sé, cuando se va la tierra"),
        ("inventor", "dk, someone who makes"),
        ("inventor", "I don't know. Someone you make"),
        ("impossible", "No se puede"),
        ("impossible", "Something I don't know how to do"),
        ("impossible", "When you don't know"),
        ("rigid", "No se mueve"),
        ("lawyer", "I don't know a lawyer"),
        ("measure", "I forgot to measure it"),
        ("education", "To pass second grade"),
        ("local", "Next to you"),
        *(("local", text) for text in ("NA", "None", "null", "no")),
    ],
)
def test_content_is_left_for_the_scorer(word, text):
    assert triage(text, word).status == ""


@pytest.mark.parametrize("text", ["[inaudible]", "absent", "-", "—"])
def test_a_transcribers_note_is_not_a_zero(text):
    assert triage(text).status == "error"


def test_a_hedged_answer_goes_to_a_person():
    assert triage("I don't know, dirt").needs_review


@pytest.mark.parametrize(
    ("heard", "judged"),
    [
        ("Use erupt in a sentence.", ""),
        ("Erupt. Can you use the word erupt in a sentence?", ""),
        ("Okay, now use erupt in a sentence. Volcanoes erupt. Good job!", "Volcanoes erupt."),
        ("Make a sentence with erupt. Use it in a sentence. I like pie.", "I like pie."),
        ("Erupt is what a volcano does.", "Erupt is what a volcano does."),
    ],
)
def test_the_examiners_question_is_not_judged(heard, judged):
    answer = triage(heard, "erupt", "sentence", audio=Recording("x.wav"))
    assert (answer.text, answer.transcript) == (judged, heard)
    assert (answer.status, answer.needs_review) == (("", False) if judged else ("NR", True))


def test_a_question_about_another_item_is_flagged():
    answer = triage("What does hero mean? A brave man.", "erupt", audio=Recording("x.wav"))
    assert "another item" in answer.reasons[0]
