import pytest
from hypothesis import given
from hypothesis import strategies as st

from elva import Recording, Response, load_items
from elva.dialogue.dont_know import Reply, classify
from elva.pipelines.stages import DetectDontKnow, SetAsideExaminer
from elva.text import fold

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


@pytest.mark.parametrize(
    "text",
    """I don't know what it means because nobody taught us
    |I do not know what erosion means because my teacher did not teach us
    |No one ever told me that word|I don't know, we haven't learned it in class yet
    |I forgot 'cause I was absent that day|I wasn't here so I don't know|idk I'm new here
    |I don't know because it's too hard|That's a hard word, I don't know
    |I don't know what erosion is because I never heard of it|Mrs. Diaz never taught us that
    |I don't know what erosion means because we didn't learn about erosion
    |I don't know because I don't speak English|Not sure, the teacher didn't explain it
    |I can't make a sentence because I don't know what it means|I can't explain it
    |I don't know how to use erosion in a sentence because nobody taught us
    |No sé porque no me lo han enseñado|No sé qué significa erosión porque nadie nos enseñó
    |No me acuerdo, es que no vine ese día|La maestra no nos enseñó esa palabra
    |No sé porque todavía no lo hemos visto en clase|No sé porque es muy difícil""".split("|"),
)
def test_giving_up_with_an_excuse_is_dk(text):
    assert (triage(text).status, triage(text).reasons) == ("DK", ())
    assert triage(text, task="sentence").status == "DK"


@pytest.mark.parametrize(
    "text",
    [
        "I don't know what it means because the lunch bell rang",
        "I can't remember because I have a bad memory",
        "No sé qué significa porque mi libro se perdió",
    ],
)
def test_an_unfamiliar_excuse_is_dk_and_goes_to_a_person(text):
    assert (triage(text).status, triage(text).needs_review) == ("DK", True)


@pytest.mark.parametrize(
    ("word", "text"),
    [
        ("erosion", "I don't know because nobody taught us, but maybe dirt washing away"),
        ("erosion", "Nobody taught us but I think it's rocks"),
        ("erosion", "I don't know what it means because I forgot. Is it when sand moves?"),
        ("erosion", "The hill got small because of erosion"),
        ("erosion", "No sé, porque el agua se lleva la tierra"),
        ("rigid", "I don't know, it's hard"),
        ("rigid", "I'm not sure, because it can't bend"),
        ("measure", "Nobody taught me to measure"),
        ("measure", "I don't know how tall I am because I didn't measure"),
        ("impossible", "I don't know because it's impossible"),
        ("impossible", "Because it's too hard"),
        ("education", "I can't read because nobody taught me"),
        ("education", "When my teacher teaches us"),
        ("education", "I don't know, they teach us"),
    ],
)
def test_an_attempt_with_a_reason_is_left_for_the_scorer(word, text):
    assert triage(text, word).status == ""


GIVING_UP = """I'm drawing a blank|It slipped my mind|That doesn't ring a bell|I'm stumped
    |I haven't the foggiest|Let's do a different word|I'll pass on this one|Me doy por vencida
    |Me quedé en blanco|No tengo la menor idea|No me viene a la mente|Dame otra más fácil
    |I can't remember|No me suena|Jamás lo había oído""".split("|")
EXCUSES = """I'm so sleepy|my throat hurts|can I go to the bathroom|I was at the dentist last week
    |I used to know it|this word is super tricky|I'm not good at these|ask my brother
    |tengo mucha hambre|me duele la panza|¿puedo ir al baño?|acabo de llegar""".split("|")
GUESSES = ["maybe mud", "sand", "creo que arena", "is it a dance?", "it erodes", "to make"]


@pytest.mark.parametrize("giving_up", GIVING_UP)
def test_any_way_to_give_up_with_any_excuse_on_either_side_is_dk(giving_up):
    assert classify(giving_up) is Reply.DK
    for excuse in EXCUSES:
        assert classify(f"{giving_up}, {excuse}") is Reply.DK, excuse
        assert classify(f"{excuse}, {giving_up}") is Reply.DK, excuse


@pytest.mark.parametrize("giving_up", GIVING_UP)
def test_a_guess_among_excuses_is_never_dk(giving_up):
    for guess in GUESSES:
        for text in (f"{giving_up}, I'm so sleepy, {guess}", f"{guess}. {giving_up}"):
            assert classify(text) in (Reply.ATTEMPT, Reply.HEDGED_ATTEMPT), text


@pytest.mark.parametrize(
    ("word", "text"),
    [
        ("lawyer", "No sé, creo que un abogado"),
        ("rigid", "Duro, no sé"),
        ("inventor", "Someone who invents, I don't know"),
        ("analyze", "I don't know, to think"),
        ("impossible", "I don't know, it's too hard"),
        ("impossible", "No sé, no puedo"),
        ("impact", "No sé si quiere decir choque"),
        ("inventor", "Not sure, it's about inventing"),
        ("scientist", "I don't know, a teacher"),
        ("migrate", "I don't know, I just moved"),
        ("exhausted", "I dunno, I'm so tired"),
        ("erosion", "I don't know, my puppy chewed the list"),
        ("erosion", "My cousin borrowed the flashcards so I can't remember"),
        ("erosion", "I was at the nurse"),
        ("erosion", "No quiero"),
        ("erosion", "Can we play a game instead?"),
    ],
)
def test_what_may_be_an_attempt_or_an_excuse_goes_to_a_person(word, text):
    assert triage(text, word).needs_review


@pytest.mark.parametrize(
    ("word", "text"),
    [
        ("impossible", "Way too hard"),
        ("scientist", "A lady who knows about chemicals"),
        ("erosion", "Beats me, maybe wind wearing down cliffs"),
    ],
)
def test_a_plain_attempt_is_not_flagged(word, text):
    assert (triage(text, word).status, triage(text, word).needs_review) == ("", False)


@pytest.mark.parametrize(
    "text",
    """[inaudible]|absent|-|—|.|…|*|🙂|👍🏽|#REF!|#DIV/0!|#N/A|#¡VALOR!|#####|Err:502|[crosstalk]
    |[child left the room]|<unk>|(unintelligible)|Student absent|She was absent on 10/5|Not assessed
    |wasn't tested today|No recording|audio cut off|partly inaudible|mic failed|sin audio
    |Estudiante ausente|no se grabó""".split("|"),
)
def test_a_transcribers_note_is_not_a_zero(text):
    assert (triage(text).status, triage(text).score) == ("error", None)


@pytest.mark.parametrize(
    "text",
    """refused|moved away|out sick|TBD|n/a|blank|too quiet|could not hear|=B2|FALSE
    |no answer recorded|teacher note: fire drill
    |(points at the window)|*nods*|04.wav|k|Student went to the nurse|faltó|[noise]|(coughs)
    |when the [inaudible] goes away|dirt xxx|it goes (?) down|absent, has the flu""".split("|"),
)
def test_what_may_be_a_note_goes_to_a_person(text):
    assert triage(text).needs_review


@pytest.mark.parametrize(
    "text", ["Dirt moved by water", "It breaks (like rocks)", "The [r]ocks wear out", "[silence]"]
)
def test_an_answer_that_only_looks_like_a_note_is_not_flagged(text):
    assert not triage(text).needs_review


@given(st.text(st.characters(categories=["P", "S"], exclude_characters="?¿"), min_size=1))
def test_marks_alone_are_never_an_unflagged_answer(text):
    assert triage(text).needs_review or any(map(str.isalnum, fold(text)))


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
