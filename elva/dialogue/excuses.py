"""The reasons that children give for not knowing a word.

The patterns read `elva.text.words`, with `@` for the item's own word.
"""

import re

_TEACHER = (
    r"(?:(?:my|our|the) (?:teachers?|mom|dad|parents|school|class)|(?:miss|mrs?|ms) \w+"
    r"|teacher|they|you|he|she)"
)
_TEACH = r"(?:taught|teach(?:ed|es)?|told|tell|explain(?:ed)?|show(?:ed|n)?)"
_NOT = r"(?:never|didnt|did not|hasnt|has not|havent|have not|dont|doesnt|wasnt|werent|was not)"
_SCHOOL = r"(?: (?:in|at|en|a) (?:my |our |la |mi )?(?:class|school|home|clases?|escuela|casa))?"
_THAT_DAY = r"(?: (?:that|this|last) (?:day|week|time)| yesterday| ese dia| ayer)?"
_ABOUT_IT = r"(?: (?:it|that|this|eso|about|one|word|yet|the|esa|palabra))*"

# Not having been taught is a way to give up by itself.
UNTAUGHT = re.compile(
    r"\b(?:"
    rf"(?:(?:nobody|no one|noone)(?: has| had)?|{_TEACHER}(?: has| have)? {_NOT})(?: ever)? "
    rf"{_TEACH}{_ABOUT_IT}(?: to)? (?:us|me)"
    rf"|(?:i|we)(?: was| were| have)? {_NOT}(?: been| get)? taught"
    rf"|(?:i|we)(?: have)? {_NOT} (?:stud(?:y|ied)|cover(?:ed)?|practiced?|go over|went over)"
    rf"|we(?: have)? {_NOT} (?:done|do|did|got|get|gotten)(?: to)? (?:that|this)"
    r"|(?:(?:la|el|mi) (?:maestr[oa]|profe\w*|mama|papa) )?(?:nadie|nunca|no) (?:me|nos) "
    r"(?:l[oa] )?(?:han? )?(?:ensen|explic|dij|dich)\w+"
    r"|(?:nunca|no) (?:l[oa] )?(?:hemos (?:visto|estudiado|aprendido)|vimos|aprendi(?:mos)?"
    r"|estudi(?:e|amos))"
    rf"){_ABOUT_IT}{_SCHOOL}\b"
)
# These are excuses only beside giving up.
EXCUSE = re.compile(
    r"\b(?:"
    rf"(?:(?:nobody|no one)|{_TEACHER} {_NOT}) (?:{_TEACH}|(?:said|says?|uses?) (?:that|this|it))"
    r"|i (?:cant|cannot|can not) (?:make|do|give|say|think of) (?:a sentence|one)"
    r"|no (?:puedo|se) (?:hacer|decir) una oracion|(?:it|that) was (?:a long time|so long) ago"
    rf"|(?:i|we) (?:was|were) (?:absent|(?:out |home )?sick(?= that| last| yesterday))"
    r"|(?:i|we) (?:wasnt|was not|werent) "
    r"(?:here|there|listening|paying attention|(?:at|in) (?:school|class))"
    r"|i (?:didnt|did not) (?:come|go)(?: to (?:school|class))?|i missed (?:school|class|that day)"
    r"|(?:im|i am) new(?: here)?|(?:im|i am) (?:only|just) (?:\d+|five|six|seven|eight|nine)"
    r"|(?:i|we) (?:(?:dont|do not|cant) speak(?: much| good)? english|only speak spanish)"
    r"|(?:hard|difficult|tricky|new|big|long) (?:word|one|question)"
    r"|(?:word|one|question) is (?:too |so |really |very )?(?:hard|difficult|tricky|new)"
    r"|(?:because|cause|cuz) (?:its|it is|thats|that is|im|i am|i was) (?:too |so |really |very )?"
    r"(?:hard|difficult|tired|sick|nervous|little|shy)(?: for me)?"
    r"|no (?:vine|fui|estuve|estaba aqui|puse atencion)|falte|soy nuev[oa](?: aqui)?"
    r"|no hablo (?:mucho )?ingles"
    r"|(?:estaba|estuve) (?:ausente|enferm[oa])|palabra (?:es )?(?:muy )?(?:dificil|nueva)"
    r"|porque (?:es|esta|estoy) (?:muy )?(?:dificil|cansad[oa])"
    rf"){_SCHOOL}{_THAT_DAY}\b"
)
BECAUSE = re.compile(r"\b(?:because|cause|cuz|since|porque|por que|es que)\b")
# A reason that holds one of these goes on to try an answer.
GUESSING = re.compile(
    r"@|\b(?:but|maybe|think|guess|probably|means?|like|when|something|someone|somebody"
    r"|pero|creo|tal vez|quizas?|significa|como|cuando|algo|alguien)\b"
)
