"""The one table of actions. It feeds the menus, the toolbar, buttons and shortcuts."""

from collections.abc import Callable
from typing import NamedTuple, cast

from PyQt6.QtCore import QObject
from PyQt6.QtGui import QAction, QActionGroup, QKeySequence
from PyQt6.QtWidgets import QAbstractButton, QApplication, QComboBox, QMainWindow, QMenu, QTreeView, QWidget

from tileviz.gui.widgets.theme import icon


class Spec(NamedTuple):
    """`always` actions work with no data open. `checked` is None unless the action is a switch."""

    text: str
    keys: tuple[str, ...] = ()
    icon: str = ""
    always: bool = False
    checked: bool | None = None
    #: The text on a button, where that is shorter.
    short: str = ""


#: Menus, each a list of groups that a line sets apart.
MENUS: dict[str, list[dict[str, Spec]]] = {
    "&File": [
        {
            "open_folder": Spec("Open &folder…", ("Ctrl+O",), "folder-open-outline", always=True),
            "open_file": Spec("&Open file…", ("Ctrl+Shift+O",), "file-image-outline", always=True),
            "open_demo": Spec("Open the built-in sa&mple", icon="image-filter-hdr", always=True),
            "recent": Spec("Open &recent", always=True),
        },
        {
            "add_files": Spec("A&dd files…", ("Ctrl+I",), "plus", short="Add"),
            "annotations": Spec("Open with other a&nnotations…"),
            "locate": Spec("&Locate missing files…"),
        },
        {
            "save": Spec("&Save project", ("Ctrl+S",), "content-save-outline"),
            "save_as": Spec("Save project &as…", ("Ctrl+Shift+S",)),
            "export": Spec("&Export", icon="export-variant"),
        },
        {
            "problems": Spec("&Problems…", icon="alert-outline"),
            "cache": Spec("&Cache…", always=True),
            "scheduler": Spec("Cl&uster…", always=True),
        },
        {"quit": Spec("&Quit", ("Ctrl+Q",), always=True)},
    ],
    "&Edit": [
        {
            "undo": Spec("&Undo", ("Ctrl+Z",), "undo"),
            "redo": Spec("&Redo", ("Ctrl+Shift+Z", "Ctrl+Y"), "redo"),
        },
        {
            "label": Spec("&Label the selected pictures", icon="tag-outline", short="Label"),
            "remove_pictures": Spec("Remove the selected &pictures from the dataset"),
        },
        {
            "edit_boxes": Spec("Draw &boxes", ("B",), "vector-rectangle", checked=False, short="Boxes"),
            "delete": Spec("&Delete", ("Del", "Backspace"), "delete-outline"),
        },
        {
            "new_class": Spec("&New class…", ("Ctrl+N",)),
            "rename_class": Spec("Rena&me class…", ("F2",)),
            "recolour_class": Spec("Re&colour class…"),
            "remove_class": Spec("Remo&ve class"),
        },
        {
            "brush": Spec("Brush &hints", ("H",), "brush", checked=False, short="Brush"),
            "clear_strokes": Spec("Clear this picture's strokes", icon="eraser", short="Clear"),
        },
    ],
    "&Tiling": [
        {
            "draw_mask": Spec("&Draw the mask", ("M",), "vector-line", checked=False, short="Draw mask"),
            "clear_mask": Spec("C&lear the mask", icon="eraser", short="Clear"),
            "open_mask": Spec("&Open a mask file…"),
            "other_masks": Spec("Also &rank other masks", icon="layers-outline", short="Masks"),
        },
        {
            "edit_tiling": Spec(
                "&Edit the tiling by hand", ("E",), "gesture-tap", checked=False, short="Edit tiling"
            ),
            "copy_tiling": Spec("&Copy κ", ("Ctrl+C",), "content-copy"),
            "paste_tiling": Spec("&Paste κ", ("Ctrl+V",), "content-paste"),
            "tiling_as_mask": Spec("&Use this tiling as the mask", icon="grid", short="As mask"),
        },
        {
            "keep_together": Spec(
                "&Keep tiles together", icon="link-variant", checked=False, short="Together"
            ),
            "clear_together": Spec("Let the tiles go", icon="link-variant-off", short="Clear"),
        },
        {"star": Spec("&Star this tiling", ("S",), "star-outline", checked=False, short="Star")},
    ],
    "Vide&o": [
        {
            "play": Spec("&Play or pause", ("Space", "K"), "play", checked=False),
            "loop": Spec("&Loop", ("L",), "repeat", checked=False),
            "next_frame": Spec("Next frame", (".",), "step-forward"),
            "previous_frame": Spec("Previous frame", (",",), "step-backward"),
        },
        {
            "next_activity": Spec("&Next activity", ("N",), "skip-forward"),
            "previous_activity": Spec("Previous activity", ("Shift+N",)),
            "timeline_in": Spec("Zoom the timeline in", ("+", "=")),
            "timeline_out": Spec("Zoom the timeline out", ("-",)),
        },
        {
            "mark_start": Spec("&Start an event here", ("I", "[")),
            "mark_end": Spec("&End the event here", ("O", "]")),
            "next_event": Spec("Select the next e&vent", ("J",)),
            "find_more": Spec("&Find more like this", ("Ctrl+F",), "magnify"),
            "accept_event": Spec("&Accept the proposed event", ("A",), "check", short="Accept"),
            "import_events": Spec("&Import events…"),
        },
        {
            "motion_map": Spec("&Map of motion", icon="blur", checked=False, short="Map"),
            "moving_points": Spec("Moving poin&ts", icon="motion", checked=False, short="Points"),
            "ignore_area": Spec("I&gnore an area", icon="selection-off", checked=False, short="Ignore"),
        },
    ],
    "&View": [
        {
            "show_tilings": Spec("&Tilings", ("Ctrl+1",)),
            "show_decompose": Spec("&Decompose", ("Ctrl+2",)),
            "show_evaluate": Spec("&Evaluate", ("Ctrl+3",)),
            "evaluate": Spec("&Run the evaluation", ("Ctrl+R",), "play-circle-outline", short="Run"),
        },
        {
            "next_picture": Spec("Ne&xt picture", ("Down",)),
            "previous_picture": Spec("&Previous picture", ("Up",)),
            "next": Spec("Next tiling or result", ("Right",)),
            "previous": Spec("Previous tiling or result", ("Left",)),
        },
        {
            "zoom_in": Spec("Zoom &in", ("Ctrl++", "Ctrl+=")),
            "zoom_out": Spec("Zoom &out", ("Ctrl+-",)),
            "zoom_fit": Spec("&Fit the picture", ("Ctrl+0",), "fit-to-screen-outline"),
        },
        {
            "left_panel": Spec("&Classes and pictures", ("F9",), "dock-left", checked=True),
            "right_panel": Spec("Contro&ls", ("F10",), "dock-right", checked=True),
            "full_screen": Spec("Full &screen", ("F11", "F"), "fullscreen", always=True, checked=False),
            "present": Spec("Prese&nt", ("F5",), "presentation-play"),
        },
        {
            "theme_system": Spec("The system's theme", always=True, checked=True),
            "theme_light": Spec("Light theme", always=True, checked=False),
            "theme_dark": Spec("Dark theme", always=True, checked=False),
        },
    ],
    "&Help": [
        {
            "tour": Spec("Take the &tour", icon="presentation-play", always=True),
            "shortcuts": Spec("&Keyboard shortcuts", ("F1", "?"), always=True),
        }
    ],
}
TOOLS = ("edit_boxes", "brush", "draw_mask", "edit_tiling", "keep_together", "ignore_area")
VIDEO = [name for group in MENUS["Vide&o"] for name in group]
SPECS = {name: spec for groups in MENUS.values() for group in groups for name, spec in group.items()}


class Actions(dict[str, QAction]):
    def __init__(self, window: QMainWindow) -> None:
        super().__init__()
        self.menus: dict[str, QMenu] = {}
        bar = window.menuBar()
        assert bar is not None
        for title, groups in MENUS.items():
            menu = self.menus[title] = QMenu(title, window)
            bar.addMenu(menu)
            for group in groups:
                menu.addSeparator()
                for name, spec in group.items():
                    action = self[name] = QAction(spec.text, window)
                    action.setShortcuts([QKeySequence(key) for key in spec.keys])
                    action.setToolTip(action.iconText() + "".join(f" ({key})" for key in spec.keys[:1]))
                    action.setIconText(spec.short)
                    action.setCheckable(spec.checked is not None)
                    action.setChecked(bool(spec.checked))
                    if spec.icon:
                        action.setIcon(icon(spec.icon))
                    menu.addAction(action)
                    window.addAction(action)  # So that shortcuts work while the menu bar is hidden.

        # The canvas has one tool at a time.
        self.tools = QActionGroup(window)
        self.tools.setExclusionPolicy(QActionGroup.ExclusionPolicy.ExclusiveOptional)
        for name in TOOLS:
            self.tools.addAction(self[name])
        application = cast(QApplication, QApplication.instance())
        link = application.focusChanged.connect(self._share_space)
        window.destroyed.connect(lambda: QObject.disconnect(link))

    def _share_space(self, _: QWidget | None, focused: QWidget | None) -> None:
        """The space bar belongs to a button or tick box that has the focus."""
        taken = isinstance(focused, QAbstractButton | QComboBox | QTreeView)
        self["play"].setShortcuts([QKeySequence(key) for key in SPECS["play"].keys[taken:]])

    def bind(self, **handlers: Callable[[], object]) -> None:
        for name, handler in handlers.items():
            self[name].triggered.connect(lambda _checked, handler=handler: handler())

    def set_open(self, is_open: bool) -> None:
        """With data open, each panel then disables those of its actions that do not apply."""
        for name, spec in SPECS.items():
            self[name].setEnabled(is_open or spec.always)
