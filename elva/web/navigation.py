"""The table of screens, in the order that a teacher meets them."""

import importlib
from dataclasses import dataclass

import flask


@dataclass(frozen=True)
class Screen:
    """A module of `elva.web.screens`, whose `blueprint` has its `name`.

    With a `label` it is in the menu, which opens its view `page`. Without, its pages mark the
    entry that it is `under`.
    """

    name: str
    label: str = ""
    icon: str = ""  # an id in static/icons.svg
    under: str = ""

    @property
    def blueprint(self) -> flask.Blueprint:
        """Its routes."""
        found: flask.Blueprint = importlib.import_module(f"elva.web.screens.{self.name}").blueprint
        return found


SCREENS = (
    Screen("home", "Home", "home"),
    # Prepare
    Screen("roster", "Class", "people"),
    Screen("words", "Words", "book"),
    # Test
    Screen("give", "Give the test", "mic"),
    Screen("recording", under="give"),
    Screen("tablets", under="give"),
    # Bring
    Screen("bring", "Bring recordings", "upload"),
    Screen("cuts", under="bring"),
    # Check
    Screen("review", "Review", "review"),
    # Plan
    Screen("plan", "Plan", "chart"),
    Screen("exports", under="plan"),
    Screen("passages", "Passages", "note"),
    # On every page
    Screen("scoring"),
)
