"""What children say beside giving up: reasons, complaints, requests and asides.

The patterns read `elva.text.words`, with `@` for the item's own word.
"""

import re

from elva.dialogue.giving_up import CANT, DONT, VERY, any_of

_FAMILY = r"(?:mom|mommy|mother|dad|daddy|father|parents|sister|brother|cousin|grand\w+|friend)"
_TEACHER = (
    rf"(?:(?:my|our|the) (?:old |other )?(?:teachers?|{_FAMILY}|school|class)|(?:miss|mrs?|ms) \w+"
    r"|teacher|they|you|he|she)"
)
_FAMILIA = r"(?:(?:la|el|mi) (?:maestr[oa]|profe\w*|mama|papa|herman[oa]|abuel\w+|amig[oa]))"
_TEACH = r"(?:taught|teach(?:ed|es)?|told|tell|explain(?:ed)?|show(?:ed|n)?)"
_NOT = r"(?:never|didnt|did not|hasnt|has not|havent|have not|dont|doesnt|wasnt|werent|was not)"
_ABOUT_IT = r"(?: (?:it|that|this|eso|about|one|word|yet|the|esa|palabra)){0,4}"
_IT = r"(?:it|that|this)"
_IM = r"(?:im|i am|i was|i feel|im feeling|im getting|i get|i got)"
_HARD = r"(?:hard|difficult|tricky|tough|new|big|long|weird|confusing|fancy)"
_MUY = r"(?:(?:muy|bien|tan|un poco|mucho|mucha|demasiado|re) )?"

# Not having been taught is a way to give up by itself.
UNTAUGHT = re.compile(
    r"\b(?:"
    rf"(?:(?:nobody|no one|noone)(?: has| had)?|{_TEACHER}(?: has| have)? {_NOT})(?: ever)? "
    rf"{_TEACH}{_ABOUT_IT}(?: to)? (?:us|me)"
    rf"|(?:i|we)(?: was| were| have)? {_NOT}(?: been| get)? taught"
    rf"|(?:i|we)(?: have)? {_NOT} (?:stud(?:y|ied)|cover(?:ed)?|practiced?|go over|went over"
    r"|learn(?:ed|t)?(?= it| th| about))"
    rf"|we(?: have)? {_NOT} (?:done|do|did|got|get|gotten|had)(?: to)? (?:that|this)"
    r"(?: page| part| lesson| chapter| unit| far)?"
    rf"|(?:{_FAMILIA} )?(?:nadie|nunca|no) (?:me|nos) "
    r"(?:l[oa] )?(?:han? )?(?:ensen|explic|dij|dich)\w+"
    r"|(?:nunca|no) (?:l[oa] )?(?:hemos (?:visto|estudiado|aprendido)|vimos|aprendi(?:mos)?"
    r"|estudi(?:e|amos))"
    rf"){_ABOUT_IT}\b"
)

_MISSED_IT = (
    rf"(?:(?:nobody|no one)|(?:{_TEACHER}|we|i) {_NOT}) "
    rf"(?:{_TEACH}|(?:said|says?|use[sd]?|talks? about) {_IT})",
    r"(?:i|we) (?:was|were) (?:absent|(?:out |home )?sick|on vacation"
    r"|(?:in|at) the (?:bathroom|nurses?|office|doctors?|dentist))",
    r"(?:i|we) (?:wasnt|was not|werent|didnt|did not) "
    r"(?:here|there|listen(?:ing)?|pay(?:ing)? attention|(?:at|in) (?:school|class))",
    rf"i {DONT} (?:come|go|do (?:my|the) homework)|i missed (?:school|class|that(?: day| lesson)?)",
    r"(?:im|i am) new(?: here)?|i just (?:came|moved|got|started)(?: here)?",
    r"i (?:left|lost|forgot|didnt bring|dont have) my (?:notebook|book|notes|homework|glasses)",
    r"no (?:vine|fui|estuve|estaba aqui|(?:puse|estaba poniendo) atencion|hice la tarea)|falte",
    r"soy nuev[oa]|(?:acabo de llegar|apenas llegue)|(?:estaba|estuve) (?:ausente|enferm[oa])",
    r"(?:fui al|estaba en el) (?:doctor|dentista|bano)",
)
_KNEW_IT = (
    rf"i (?:(?:used to|should|did) know|(?:just |almost )?(?:knew|had)) (?:{_IT}|one)",
    rf"(?:ive|i|we)(?: have)? (?:heard|seen|saw|learned|studied|read)(?: of)? (?:{_IT}|the word)",
    rf"(?:{_IT} )?sounds familiar|(?:{_IT} was )?(?:a long time|so long|a while) ago",
    rf"(?:my {_FAMILY}|you) (?:would|might|probably) knows?|my {_FAMILY} knows",
    r"(?<!no )(?<!no me )(?<!nunca )(?<!jamas )(?:me suena|(?:me )?l[oa] (?:sabia|tenia|tengo"
    r"|(?:he )?(?:escuchado|oido|escuche|oi)))",
    rf"(?:fue )?hace mucho(?: tiempo)?|{_FAMILIA} (?:si )?(?:se )?(?:l[oa] )?sabe",
)
_TOO_HARD = (
    rf"{VERY}{_HARD} (?:word|one|question)s?|(?:big kid|grown ?up|\w+ grade) words?",
    rf"(?:(?:word|one|question)s? (?:is|are)|ones|words) {VERY}{_HARD}",
    rf"{VERY}{_HARD} for me|(?:way )?too {_HARD}|(?:because|cause|cuz) (?:its|it is|thats|that is) "
    rf"{VERY}(?:hard|difficult)|too many words",
    r"(?:im|i am) (?:only|just)(?: in)? (?:\d+\w*|five|six|seven|eight|nine|a kid|kinder\w*|first"
    r"|second|third)(?: grade| years old)?",
    rf"{_IM} {VERY}(?:bad|not (?:very |so )?good|no good|terrible) (?:at|with) "
    rf"(?:{_IT}|these|words|sentences|english|tests)",
    rf"(?:i|we) (?:(?:{DONT}|{CANT}|no) speak(?: much| good)? english|only speak spanish)",
    r"my english is (?:not (?:very |so )?good|bad)|(?:im|i am) still learning(?: english)?",
    r"no hablo (?:mucho |bien )?ingles|(?:solo )?hablo espanol|no (?:puedo )?hacer una oracion",
    rf"palabra (?:es |esta )?{_MUY}(?:dificil|nueva|larga|rara)",
    rf"(?:porque|es que|esa|esta) (?:es|esta) {_MUY}dificil|esta {_MUY}dificil|dificil para mi",
)
_UNWELL = (
    rf"{_IM} {VERY}(?:tired|sleepy|hungry|thirsty|bored|sick|nervous|scared|shy|confused|little"
    r"|done)",
    rf"my (?:tummy|stomach|belly|head|brain|tooth|throat) hurts?|i {DONT} feel (?:good|well)",
    r"i have a (?:headache|stomach ?ache|tummy ?ache)|(?:this|it) is (?:so )?boring",
    rf"i {DONT} (?:wanna|want to) (?:(?:get|say) {_IT}|be) wrong|i {DONT} like (?:this|these)",
    rf"(?:estoy|ando) {_MUY}(?:cansad|aburrid|nervios|enferm|chiquit)[oa]|me canse",
    rf"(?:tengo|me da) {_MUY}(?:sueno|hambre|sed|pena|verguenza|miedo|nervios|flojera)",
    r"me duele (?:la|el|mi) \w+|no (?:me )?quiero equivocar\w*|ya no quiero(?: mas)?",
)
_REQUESTS = (
    r"(?:(?:can|could|may) (?:i|we)|i (?:wanna|want to|need to|have to|gotta)) (?:please )?"
    r"(?:go(?: back| home| play| outside)?(?: to(?: the| my)? (?:bathroom|restroom|recess|lunch"
    r"|class\w*|nurse))?|use the (?:bathroom|restroom)|(?:get|have|drink)(?: some| a)? "
    r"(?:water|drink|hint|clue|break|snack))",
    r"(?:(?:can|could|will) you (?:please |just )?)(?:tell me|help me|repeat|say it|explain)",
    r"(?:(?:can|could) you )?give me a (?:hint|clue)|(?:just )?tell me|i need (?:help|a hint)",
    rf"(?:can|could|may) (?:i|we) (?:do|try) {_IT}(?: one)? (?:after|next) \w+",
    rf"ask (?:my {_FAMILY}|some(?:one|body) else|me later)|i want my {_FAMILY}",
    r"are we (?:almost )?(?:done|finished)|how many more|(?:when is|whens|is it(?: time for)?) "
    r"(?:lunch|recess|snack)(?: time)?",
    r"(?:me )?(?:puedo|quiero|tengo que) ir(?:me)?(?: al? (?:mi |la )?(?:bano|salon|recreo|casa"
    r"|clase|jugar))?|ya (?:acabamos|terminamos|me voy)|cuant[oa]s? (?:faltan?|mas)",
    rf"pregunt[ae]le a {_FAMILIA}|me (?:l[oa] )?(?:ayudas?|dices|explicas?|repites?)|digame|dime"
    r"|me (?:das?|puedes? dar) una pista|me puedes? (?:ayudar|decir|explicar|repetir)",
)
EXCUSE = any_of(*_MISSED_IT, *_KNEW_IT, *_TOO_HARD, *_UNWELL, *_REQUESTS)

# Where and when. Beside an excuse they add nothing; alone, "at school" may be an answer.
CIRCUMSTANCE = any_of(
    r"(?:in|at|to|en|a) (?:my |our |this |la |mi |esta )?"
    r"(?:class|school|home|house|clases?|escuela|casa)|on tv|en la tele",
    r"(?:the day |when )(?:we|she|he|they|you|the teacher) "
    r"(?:did|learned|taught|explained|said|went over)|cuando l[oa] (?:ensen|explic|vi)\w+",
    r"(?:that|this|last) (?:day|week|time|year|morning)|yesterday|(?:after )?(?:recess|lunch)"
    r"|later|a (?:second|minute) ago|once|ese dia|ayer|antes|hoy|aqui|casi|aun|para mi|for me",
)
# Talk about the task itself. Outside these phrases "use", "make" or "think" may be an answer.
ASIDE = any_of(
    r"how (?:to|you|do you|i can) (?:say|use|make|explain|put|describe|answer|start)",
    r"(?:what|how) to (?:say|tell you|put)|in (?:english|spanish)",
    r"(?:make|use|put|do|say)(?= (?:a sentence|it in a|that in a|(?:this|that) one))",
    r"i (?:think|guess)|let me (?:think|see)|lets see|hold on|never ?mind|to be honest|thank you",
    r"(?:kind|sort) of|right now|any ?more|at all|oh my gosh|my bad",
    r"como (?:se dice|decir\w*|explicar\w*|usar\w*)|en (?:ingles|espanol)|quiere decir|que decir",
    r"hacer (?:una|la) oracion|a ver|la verdad|de plano|para nada|lo siento|por favor",
)
BECAUSE = any_of("because|cause|cuz|since|porque|por que|es que")
# These lead into an answer.
GUESSING = any_of(
    r"but|maybe|probably|(?<!dont )(?<!cant )think|guess|(?<!dont )like|when|(?:is it|it is|its)"
    r"|some(?:thing|one|body)|(?:a kind|a type) of|(?<!what it )means",
    r"pero|creo|tal vez|quizas?|a lo mejor|(?<!que )significa|como|cuando|algo|alguien|sera",
)
# How a remark about oneself starts, which is more likely an excuse than an answer.
ABOUT_ONESELF = re.compile(
    r"\b(?:i|im|ive|ill|id|we|weve|my|our|(?:can|could|may|do) (?:i|we)|yo|mi|mis|me|nos|se me"
    r"|no me|estoy|estaba|soy|(?:no )?(?:tengo|quiero|puedo)|fui|necesito)\b"
)
