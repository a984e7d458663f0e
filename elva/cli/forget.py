"""elva forget"""

import sys
from pathlib import Path

import click

from elva.errors import ElvaError


@click.command()
@click.argument("student")
@click.argument("folders", nargs=-1, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--yes", is_flag=True, help="Do not ask when the id is in several results folders.")
def forget(student: str, folders: tuple[Path, ...], yes: bool) -> None:
    """Remove a child from results, decisions and caches. Recordings are left alone.

    Without FOLDERS, it looks in every results folder that you have written on this machine.
    """
    import unicodedata

    from elva.reports import forget as forgetting
    from elva.reports.folder import ResultsFolder, known_folders

    student = unicodedata.normalize("NFC", student).strip()
    found, unread = [], False
    for folder in [ResultsFolder(path) for path in folders] or known_folders():
        try:
            found += [folder] if forgetting.holds(folder, student) else []
        except ElvaError as error:
            click.echo(f"Not checked: {error}", err=True)
            unread = True
    if len(found) > 1 and not folders and not yes:
        places = "".join(f"\n  {folder.path}" for folder in found)
        click.confirm(f"{student} is in:{places}\nIs that one child?", abort=True, err=True)
    removed = False
    for what in forgetting.forget(student, found):
        click.echo(f"Removed {what}")
        removed = True
    if not removed:
        raise ElvaError(
            f"Nothing is stored for {student!r}. Ids must match exactly: 017 is not 17."
        )
    click.echo("Your recordings, your own tables and any copies elsewhere were not touched.")
    sys.exit(1 if unread else 0)
