"""The menus of the menu bar, and the sections into which lines divide them."""

from enum import Enum


class Section(Enum):
    """A section is a run of actions in one menu. Sections appear in the order in which they stand here."""

    OPEN = "&File", "open"
    DATASET = "&File", "dataset"
    SAVE = "&File", "save"
    MODEL = "&File", "model"
    UPKEEP = "&File", "upkeep"
    QUIT = "&File", "quit"

    HISTORY = "&Edit", "history"
    FIGURES = "&Edit", "figures"
    PICTURES = "&Edit", "pictures"
    BOXES = "&Edit", "boxes"
    CLASSES = "&Edit", "classes"
    PAINT = "&Edit", "paint"
    SCALE = "&Edit", "scale"

    MASK = "&Tiling", "mask"
    TILING = "&Tiling", "tiling"
    TOGETHER = "&Tiling", "together"
    STAR = "&Tiling", "star"

    PLAYBACK = "Vide&o", "playback"
    TIMELINE = "Vide&o", "timeline"
    EVENTS = "Vide&o", "events"
    MOTION = "Vide&o", "motion"

    WORKSPACES = "&View", "workspaces"
    STEPS = "&View", "steps"
    PREDICTION = "&View", "prediction"
    ZOOM = "&View", "zoom"
    PANELS = "&View", "panels"
    THEME = "&View", "theme"

    HELP = "&Help", "help"

    def __init__(self, menu_title: str, subject: str) -> None:
        self.menu_title = menu_title
