"""Keep apart the classes of one run."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from elva.errors import InputError
from elva.intake.children import child_key
from elva.records import Response


@dataclass(frozen=True)
class Found:
    """A response, with where it was found."""

    place: str
    response: Response
    groups: tuple[str, ...] = ()  # its folders, table or sheet, where they name no item or wave
    rivals: tuple[str, ...] = ()  # names of which any could be the child
    in_folder: bool = False  # the groups are folders of children, which are classes as a rule
    row: int | None = None  # its number in a table


def with_classes(found: Sequence[Found], given: str, notes: list[str]) -> list[Response]:
    """The responses, with a class wherever one is needed to tell two children apart.

    Args:
        found: Everything that one run read.
        given: The class of every answer, if the user named one.
        notes: Gains a sentence about each class that was inferred, and each that was not.
    """
    responses = [each.response for each in found]
    classes: dict[str, list[int]] = defaultdict(list)
    for index, response in enumerate(responses):
        classes[response.classroom].append(index)
    if given:
        named = [[responses[i] for i in rows] for name, rows in classes.items() if name]
        if child := _shared_child(named, same_wave=True):
            raise InputError(
                f"The input has a child {child} in more than one class, so --class would merge "
                "them. Leave it out, or score one class at a time."
            )
        return [replace(response, classroom=given) for response in responses]
    for classroom, rows in classes.items():
        groups: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for index in rows:
            if responses[index].student:
                groups[_around(found[index], classroom)].append(index)
        if len(groups) < 2:
            continue
        members = [[responses[index] for index in group] for group in groups.values()]
        common = set.intersection(*map(set, groups))
        names = [
            " ".join(filter(None, (*(g for g in group if g not in common), classroom)))
            for group in groups
        ]
        listed = ", ".join(name or "the rest" for name in names)
        shared = _shared_child(members, same_wave=False)
        folders = (
            not (shared or classroom) and all(groups) and all(found[i].in_folder for i in rows)
        )
        if folders or _shared_child(members, same_wave=True):
            notes.append(f"Read as separate classes: {listed}. If they are one, give --class.")
            named_by = dict(zip(groups, names, strict=True))
            for index in rows:  # an answer that is nobody's yet still has its class
                name = named_by.get(_around(found[index], classroom), classroom)
                responses[index] = replace(responses[index], classroom=name)
        elif shared:
            notes.append(
                f"Read as one class in different waves: {listed}. If child {shared} is not the "
                "same in each, score them one at a time with --class."
            )
    return responses


def _around(found: Found, classroom: str) -> tuple[str, ...]:
    return tuple(group for group in found.groups if group != classroom)


def _shared_child(groups: Sequence[Sequence[Response]], same_wave: bool) -> str:
    """A child who is in two of `groups`, or empty."""
    homes: dict[tuple[str, str], int] = {}
    for number, responses in enumerate(groups):
        for r in responses:
            key = child_key(r.student), r.wave if same_wave else ""
            if r.student and homes.setdefault(key, number) != number:
                return r.student
    return ""
