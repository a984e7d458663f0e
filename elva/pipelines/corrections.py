"""Score an answer again once a person has corrected its transcript."""

from dataclasses import replace

from elva.doubts import Doubt
from elva.pipelines.core import Pipeline, Stage
from elva.records import Response, Status


def correct(pipeline: Stage[Response], response: Response, text: str) -> Response:
    """The machine's view of `response` with `text` as its transcript.

    Doubts about the old words and their score are cleared, and raised again if they hold for the
    new ones. The others stay, and so does any plain sentence that a user's stage flagged.

    Args:
        pipeline: The pipeline that scores the run. Every stage of it sees the correction.
        response: The answer as it was scored.
        text: What the child said.
    """
    standing = [reason for reason in response.reasons if _stands(reason, response)]
    record = replace(response.unjudged(), transcript=text, rivals=(), corrected=True)
    record = record.flagged(*standing)
    if response.status == Status.UNMATCHED:  # new words do not say whose answer it is
        record = replace(record, status=Status.UNMATCHED)
    for stage in Pipeline(pipeline).stages:
        # A user's stage may supply transcripts, but a person's is final.
        record = replace(stage([record])[0], transcript=text)
    return record


def _stands(reason: str, response: Response) -> bool:
    if isinstance(reason, Doubt):
        return not reason.answered_by_correction
    # A failure's sentence is its cause, which comes back if the new words fail too.
    return response.status != Status.ERROR
