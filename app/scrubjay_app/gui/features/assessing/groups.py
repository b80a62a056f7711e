"""The class as a bar chart: a row for each kind of mistake, which opens to show who made it."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
)

from scrubjay.assistant.assessment.assessor import Assessment, by_mistake
from scrubjay_app.gui.widgets.basic import tip
from scrubjay_app.gui.widgets.theme import theme

_RIGHT = "Right"
_HELD = Qt.ItemDataRole.UserRole


class Groups(QTreeWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Submissions, by mistake")
        self.setColumnCount(3)
        self.setHeaderHidden(True)
        self.setUniformRowHeights(True)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setItemDelegateForColumn(2, _Bars(self))
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.setColumnWidth(1, theme().px(36))
        self.setColumnWidth(2, theme().px(90))
        self._assessments: Sequence[Assessment] = ()

    @property
    def chosen(self) -> Assessment | None:
        """On a mistake's own row, the first who made it."""
        item = self.currentItem()
        return self._assessments[item.data(0, _HELD)] if item else None

    def show_class(self, assessments: Sequence[Assessment]) -> None:
        """Keeps what is chosen and what is open, as results keep arriving."""
        tops = filter(None, map(self.topLevelItem, range(self.topLevelItemCount())))
        opened = {item.text(0) for item in tops if item.isExpanded()}
        current = item.text(0) if (item := self.currentItem()) else None
        scrolled = self.verticalScrollBar().value()
        self.clear()
        self._assessments = list(assessments)
        numbers = {one.submission.name: number for number, one in enumerate(assessments)}
        groups = {**by_mistake(assessments), _RIGHT: [one for one in assessments if one.right]}
        largest = max(map(len, groups.values()))
        for name, group in ((name, group) for name, group in groups.items() if group):
            top = QTreeWidgetItem(self, [name, str(len(group))])
            top.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            top.setData(2, _HELD, len(group) / largest)
            students = [QTreeWidgetItem(top, [one.submission.name]) for one in group]
            for item, one in zip([top, *students], [group[0], *group], strict=True):
                item.setData(0, _HELD, numbers[one.submission.name])
                item.setSizeHint(0, QSize(0, theme().px(26)))
                item.setToolTip(0, tip(item.text(0)))
                item.setFirstColumnSpanned(item is not top)
                if item.text(0) == current:
                    self.setCurrentItem(item)
            top.setExpanded(name in opened or top.isExpanded())
        self.verticalScrollBar().setValue(scrolled)

    def choose_first(self) -> None:
        if top := self.topLevelItem(0):
            top.setExpanded(top.isExpanded() or top.childCount() <= 8)
            self.setCurrentItem(self.currentItem() or top)


class _Bars(QStyledItemDelegate):
    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        super().paint(painter, option, index)
        if share := index.data(_HELD):
            is_right = index.sibling(index.row(), 0).data() == _RIGHT
            box, height = QRectF(option.rect).adjusted(6, 0, -8, 0), theme().px(10)
            bar = QRectF(
                box.left(), box.center().y() - height / 2, max(4, box.width() * share), height
            )
            painter.save()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme().color("good" if is_right else "warning"))
            painter.drawRoundedRect(bar, 3, 3)
            painter.restore()
