"""The ways in which children give up on a word.

The patterns read `elva.text.words`. Every repeat is bounded, so that matching takes linear time.
"""

import re


def any_of(*phrases: str) -> re.Pattern[str]:
    """A pattern for any of these phrases, as whole words. The first that fits wins."""
    return re.compile(rf"\b(?:{'|'.join(phrases)})\b")


VERY = (
    r"(?:(?:really|even|quite|actually|still|just|exactly|totally|completely|way|too|so|very"
    r"|super|kinda|kind of|pretty|all) ){0,3}"
)
CANT = r"(?:cant|cannot|can not|couldnt|no can)"
DONT = r"(?:dont|do not|didnt|did not)"
_NEVER = r"(?:never|not|havent|didnt|dont think (?:i|ive|we|weve))(?: have)?(?: ever| even)?"
_MAY_I = r"(?:(?:can|could|may) (?:we|i|you)|lets|i (?:wanna|want to))(?: please| just){0,2}"
_ANOTHER = r"(?:another|(?:an? |the )?(?:different|easier|easy|other|next)|a new)"
_MIND = r"(?:my )?(?:mind|brain|head|memory)"
_IT = r"(?:it|that|this)"

_NOT_KNOWING = (
    r"d ?k|idk|dunno|donno|dono|iono|(?:i )?no know|i dont no|i no (?:remember|understand)",
    rf"(?:{DONT}|don|doesnt|does not|not|wouldnt|dont think i) {VERY}"
    rf"(?:know|remember|recall|understand|get {_IT}|recognize)",
    rf"not {VERY}(?:sure|familiar)|unsure|wish i (?:knew|could remember)",
    rf"(?:no|not (?:a|one)|{DONT} (?:even )?(?:have|got) (?:a|an|any|no)|(?:got|have) (?:no|zero))"
    r" (?:idea|clue|guess)s?",
    r"(?:havent|dont have|not)(?: got)? (?:a clue|the (?:slightest|faintest|foggiest)(?: idea)?)",
    rf"{_NEVER} (?:heard|hear|learned|learnt|learn|seen)(?: of| about)?",
    rf"{CANT} {VERY}(?:remember|recall|figure {_IT}(?: one)? out"
    r"|(?:think of|come up with)(?: one| any\w*| nothing| it| a \w+)?)",
    rf"i {CANT} (?:(?:explain|say|answer)(?= it| that| this|$)|tell you|(?:make|do) a sentence)",
    rf"i {DONT} have (?:one|a sentence|an answer|anything|nothing)",
    r"forgot(?:ten)?|(?<=\bi )forget(?:ted)?",
)
_IDIOMS = (
    r"shrugs?|beats me|who knows(?! (?:a lot|about|how|every))|search me|you got me(?: there)?",
    r"you tell me|how (?:would|should) i know|your guess is as good as mine",
    r"(?:its|thats) (?:a mystery|all greek) to me",
    rf"i (?:just )?(?:give up|quit|surrender)|(?:im|i am) {VERY}(?:stuck|stumped|lost|clueless"
    r"|giving up|blanking(?: out)?)|(?:ive|i) (?:got|have) nothing",
    rf"(?:drawing|drew) a blank|i (?:just )?(?:blanked(?: out)?|went blank)|{_MIND}s?(?: just)?"
    rf"(?: is| went| has gone)? {VERY}(?:blank|empty|frozen?|fried|(?:not|isnt|stopped) working)",
    r"(?:im|i am|i ran)(?: all)? out of ideas|brain (?:fart|freeze)|(?:on )?the tip of my tongue",
    rf"(?:slipped|escaped|left|(?:fell|went|flew|popped|slipped)(?: right)? out of) {_MIND}",
    r"(?:(?:doesnt|does not|dont|not) ring(?:ing)?|rings no) (?:a |any )?bells?",
    rf"(?:nothing|nothings|its not|it wont|it doesnt)(?: is)? (?:com(?:es?|ing)|pops?) (?:in|to"
    rf"|into) (?:me|{_MIND})",
)
_MOVING_ON = (
    rf"{_MAY_I} (?:skip|pass|move on|stop(?: now)?|be done|come back(?: to {_IT})?(?: later)?"
    rf"|(?:do|try) {_IT}(?: one)? (?:later|tomorrow|another (?:day|time)))"
    r"(?: after \w+)?",
    rf"(?:{_MAY_I} )?(?:(?:do|try|have|get|pick|go to|give me|ask me) |gimme |i want )?"
    rf"{_ANOTHER} (?:one|word|question)",
    rf"{_MAY_I} (?:do|try|have|ask me) (?:another|something else)|(?:wanna|want to) skip",
    rf"skip {_IT}|(?:i|ill|im gonna|im going to) (?:have to |just )?(?:pass|skip)"
    r"(?= on| it| th| i| because|$)|^(?:pass|skip|next)(?= please| i\b| im| because| th\w+ one)",
    rf"i {DONT} (?:wanna|want to) (?:(?:do|try|say) {_IT}|answer|guess|play any ?more)",
)
_SPANISH = (
    r"no (?:me )?(?:l[oae] )?(?:se|sabo|sabia|sabria(?: decir\w*)?|acuerdo|recuerdo|entiendo"
    r"|entendi|conozco)|nose(?= que| no| !| porque| es que| maestr| como| nada)|nolose",
    r"no (?:estoy|toy) (?:muy |tan )?segur[oa]|no (?:me )?puedo (?:acordar|recordar|pensar)\w*",
    r"(?:ni|no tengo(?: ni)?)(?: la)?(?: menor| mas minima| mas remota)? idea|quien sabe|^sepa"
    r"(?: dios| la bola)?|sabra dios|(?:yo que|que) (?:se yo|voy a saber)|vaya usted a saber",
    r"(?:se me|me|lo|la|ya) (?:ha |he )?(?:olvid(?:o|e|ado|aron|a)|borro)",
    r"se me (?:fue|escapo|salio)(?: de la (?:cabeza|mente)| la onda| el avion)?",
    r"(?:nunca|no|jamas) (?:la |lo )?(?:he |habia )?(?:escuchado|oido|escuche|oi|aprendido)",
    r"no (?:se )?me (?:ocurre|viene|sale|suena|llega)(?: nada| ningun[ao]?)?"
    r"(?: a la (?:mente|cabeza))?",
    r"(?:ahi (?:si )?)?(?:le|te) fallo|(?:te|se) la debo|no me l[oa] aprendi",
    r"me rindo|me doy(?: por vencid[oa])?$|me doy por vencid[oa]|(?:en )?la punta de la lengua",
    r"(?:me quede|estoy|(?:tengo )?(?:la|mi) (?:mente|cabeza)(?: esta)?) en blanco|me bloquee",
    r"(?:(?:podemos|puedo) (?:saltar|pasar|brincar)|(?:saltemos|saltamos|saltate|pasemos))\w*",
    r"(?:mejor|dame|deme|digame|dime|pongame|preguntame|pregunteme|quiero|me (?:da|das|dice|pone)"
    r"|(?:me )?(?:puedes?|podemos|puedo) (?:dar|decir|hacer)\w*) (?:otra|una(?= mas facil))"
    r"(?: mas facil)?",
    r"la (?:que sigue|siguiente)|otra palabra|^(?:yo )?paso(?= no | porque| es que| de esta| est)",
)
GIVING_UP = any_of(*_NOT_KNOWING, *_IDIOMS, *_MOVING_ON, *_SPANISH)

# Here the child describes not knowing, as in "when you don't know something", or
# describes a person in words that could also address the examiner.
DESCRIBED = re.compile(
    r"(?:\b(?:you|he|she|they|someone|somebody|who|people)|(?<=\bthe )@) "
    r"(?:(?:dont|doesnt|do not|does not|didnt|cant) (?:know|remember|understand|think)|forgot)\b"
    r"|\b(?:something|someone|when|(?<!know )(?<!remember )that) (?:i|we) (?:dont|never) \w+"
    r"|\b(?:(?<!\bes )(?<!verdad )que|cuando) no se(?= [a-z])"
    r"|\b(?:a|una?) (?:teacher|man|maestr[oa])\b"
    r"|\bknow how to do\b(?! (?:a sentence|(?:this|that) one))"
)
# "No sé" without its accent also starts a description: "no se dobla", it does not bend.
REFLEXIVE = re.compile(
    r"\bno se (?:puede|pueden|mueve|dobla|rompe|hace|ve|acaba|logra|sabe|cae|va|quita)\b"
)
# These may give up, or may be an answer: "I can't do it" defines `impossible`.
FALTERING = any_of(
    rf"(?:i|we) (?:just |really |still )?(?:{CANT}|{DONT}|wont|havent|no)"
    rf"(?: (?:wanna|want to|want|do|think))?",
    rf"(?:its|it is|thats|that is|this is) {VERY}(?:hard|difficult|gone)|i lost it",
    r"(?:can|could|may) (?:i|we|you)|do (?:i|we) have to|(?:this|that) (?:one|word)s?",
    r"no (?:l[oa] )?(?:puedo|quiero)(?: hacer\w*)?|(?:es|esta) (?:muy |bien )?dificil|es[at]a? no",
    r"(?:me |le |l[oa] )?(?:puedo|podemos)|me puedes?|est?a palabra",
)
