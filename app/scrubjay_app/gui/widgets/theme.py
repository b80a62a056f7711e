"""Colours, fonts, icons and the one zoom that every pane shares."""

import json
import re
import tempfile
from functools import cache
from pathlib import Path
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPalette
from PySide6.QtWidgets import QApplication

import scrubjay_resources

RESOURCES = Path(scrubjay_resources.__file__).parent
SCHEMES = ("system", "light", "dark", "contrast")
_UI_FAMILY = "Inter"
_CODE_FAMILY = "JetBrains Mono"

_Role = QPalette.ColorRole
_PALETTE = {
    "surface": (_Role.Window, _Role.Base, _Role.Button, _Role.Light),
    "raised": (_Role.AlternateBase, _Role.ToolTipBase, _Role.Midlight),
    "border": (_Role.Mid, _Role.Dark),
    "text": (_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.HighlightedText),
    "muted": (_Role.PlaceholderText, _Role.ToolTipText),
    "selection": (_Role.Highlight,),
    "accent": (_Role.Link, _Role.LinkVisited, _Role.Accent),
}


class Theme(QObject):
    changed = Signal()
    """Connect a method of a QObject, never a lambda: the theme outlives every window."""

    def __init__(self, application: QApplication) -> None:
        super().__init__(application)
        self.scheme = "system"
        self.zoom = 1.0
        self._application = application
        self._applied: tuple[str, float] | None = None
        self._colors: dict[str, QColor] = {}
        self._icons: dict[tuple[str, str], QIcon] = {}
        # Style sheets take icons only as files, and Qt draws an SVG file crisply at any size.
        self._tinted = tempfile.TemporaryDirectory(prefix="scrubjay-icons-")
        for font in sorted((RESOURCES / "fonts").glob("*.?tf")):
            QFontDatabase.addApplicationFont(str(font))
        application.setStyle("Fusion")
        application.styleHints().colorSchemeChanged.connect(self._apply)

    def choose(self, scheme: str | None = None, zoom: float | None = None) -> None:
        if scheme is not None and scheme in SCHEMES:
            self.scheme = scheme
        if zoom is not None:
            self.zoom = round(min(max(zoom, 0.7), 3.0), 2)
        self._apply()

    @property
    def dark(self) -> bool:
        return self.color("surface").lightness() < 128

    def color(self, name: str) -> QColor:
        """Shared: do not change it."""
        return self._colors[name]

    def hex(self, name: str) -> str:
        return self._colors[name].name()

    def tint(self, name: str, alpha: float) -> QColor:
        color = QColor(self._colors[name])
        color.setAlphaF(alpha)
        return color

    def px(self, length: float) -> int:
        return round(length * self.zoom)

    def ui_font(self, size: float = 13) -> QFont:
        return QFont(_font(_UI_FAMILY, self.px(size)))

    def code_font(self, size: float = 13) -> QFont:
        return QFont(_font(_CODE_FAMILY, self.px(size)))

    def icon(self, name: str, tone: str = "text") -> QIcon:
        if (name, tone) not in self._icons:
            icon = QIcon(self._icon_file(name, tone))
            icon.addFile(self._icon_file(name, "faint"), mode=QIcon.Mode.Disabled)
            self._icons[name, tone] = icon
        return self._icons[name, tone]

    def _icon_file(self, name: str, tone: str) -> str:
        path = Path(self._tinted.name) / f"{name}-{self.hex(tone)[1:]}.svg"
        if not path.exists():
            drawing = (RESOURCES / "icons" / f"{name}.svg").read_text(encoding="utf-8")
            path.parent.mkdir(exist_ok=True)
            path.write_text(drawing.replace("currentColor", self.hex(tone)), encoding="utf-8")
        return path.as_posix()

    def _apply(self) -> None:
        name = self.scheme
        if name == "system":
            is_dark = self._application.styleHints().colorScheme() == Qt.ColorScheme.Dark
            name = "dark" if is_dark else "light"
        if self._applied == (name, self.zoom):
            return
        self._applied = (name, self.zoom)
        colors = json.loads((RESOURCES / "themes" / f"{name}.json").read_text(encoding="utf-8"))
        self._colors = {key: QColor(value) for key, value in colors.items()}
        self._icons.clear()
        # Under a style sheet, existing widgets would keep their old font and palette.
        self._application.setStyleSheet("")
        self._application.setPalette(self._palette())
        self._application.setFont(self.ui_font())
        self._application.setStyleSheet(self._style_sheet())
        self.changed.emit()

    def _palette(self) -> QPalette:
        palette = QPalette(self.color("surface"))
        for name, roles in _PALETTE.items():
            for role in roles:
                palette.setColor(role, self.color(name))
        for role in _PALETTE["text"]:
            palette.setColor(QPalette.ColorGroup.Disabled, role, self.color("faint"))
        return palette

    def _style_sheet(self) -> str:
        values = {name: self.hex(name) for name in self._colors}
        for tone in ("accent", "bad", "warning", "good", "predicted"):
            values[f"{tone}_wash"] = self.tint(tone, 0.1).name(QColor.NameFormat.HexArgb)
        values |= {
            "hover": self.tint("text", 0.07).name(QColor.NameFormat.HexArgb),
            "accent_hover": self.color("accent").lighter(110).name(),
            "code_family": _CODE_FAMILY,
            "check_text": f'"{self._icon_file("check", "text")}"',
            "check_on_accent": f'"{self._icon_file("check", "on_accent")}"',
            "down_muted": f'"{self._icon_file("chevron-down", "muted")}"',
        }
        for way in ("left", "right", "up"):
            values[f"{way}_text"] = f'"{self._icon_file("chevron-" + way, "text")}"'
        sheet = (RESOURCES / "themes" / "style.qss").read_text(encoding="utf-8")
        # Rounded down, because Qt drops a radius that is over half the side.
        sheet = re.sub(r"(\d+)px", lambda px: f"{max(1, int(int(px[1]) * self.zoom))}px", sheet)
        return Template(sheet).safe_substitute(values)


def natural_zoom(screen_height: int) -> float:
    """A 4K screen that the system does not scale would make everything tiny."""
    return 1.8 if screen_height >= 2000 else 1.0


@cache
def _font(family: str, pixels: int) -> QFont:
    font = QFont(family)
    font.setPixelSize(pixels)
    font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    # A learner must see `!=` and `->` as they are typed, not as ligatures.
    font.setFeature(QFont.Tag("calt"), 0)
    return font


@cache
def theme() -> Theme:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    made = Theme(application)
    made.choose()
    return made
