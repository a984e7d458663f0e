"""Two answers by one child to one item, which a merge can bring about and a reassignment end."""

from collections.abc import Iterable

from elva.store.database import AMONG, Database, listed


def recheck_duplicates(db: Database, children: Iterable[int | None]) -> None:
    """Mark each answer in `db` of those `children` as one of several to its item, or as not."""
    db.run(
        f"""UPDATE answers AS a SET duplicate = EXISTS (
            SELECT 1 FROM answers b WHERE b.child_id = a.child_id AND b.id != a.id AND +b.shown
            AND (+b.round_id, +b.word, +b.task) = (a.round_id, a.word, a.task)
        ) WHERE child_id {AMONG} AND +word != '' AND +task != ''""",
        listed(child for child in children if child),
    )
