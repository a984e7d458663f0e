"""Judge an answer again once a person has said whose it is, or which item it answers."""

from dataclasses import replace

from elva.doubts import TARGET_NOT_HEARD, About, Doubt
from elva.pipelines.core import Stage
from elva.records import Response, Status


def relabel(
    pipeline: Stage[Response], response: Response, *, student: str, word: str, task: str
) -> Response:
    """The machine's view of `response` under new labels. Doubts about the old ones are cleared.

    Args:
        pipeline: The pipeline that scores the run. It is not run if the score cannot change.
        response: The answer as it was scored.
        student: The child.
        word: The word that it answers.
        task: `definition` or `sentence`.
    """
    relabelled = replace(response, student=student, word=word, task=task)
    same_item = (word, task) == (response.word, response.task)
    if response.status == Status.ERROR or (same_item and response.status != Status.UNMATCHED):
        kept = (reason for reason in response.reasons if _about(reason) != About.LABELS)
        return replace(relabelled, reasons=tuple(kept))
    standing = [
        reason
        for reason in response.reasons
        if _about(reason) in (About.WORDS, About.ANSWER) and reason != TARGET_NOT_HEARD
    ]
    heard = response.language if response.machine_heard else ""
    return pipeline([replace(relabelled.unjudged(), language=heard).flagged(*standing)])[0]


def _about(reason: str) -> About | None:
    return reason.about if isinstance(reason, Doubt) else None
