"""The rows that the panels are made of. Each sends the player's changes to the desk, and follows the state."""

from collections.abc import Callable, Collection
from typing import Any, TypeVar

from nicegui import ui
from PIL import ImageColor

from playerface.editor.desk import Desk
from playerface.editor.state import Control

Element = TypeVar("Element", bound=ui.element)
# Unlike an element's `on_change`, this is neither delayed nor set off by following the state.
PLAYER_CHANGED = "update:model-value"


def named(element: Element, name: str) -> Element:
    """For screen readers. As a value, since `props("...")` would parse a rig's name as markup."""
    element.props["aria-label"] = name
    return element


class Controls:
    """Those of one page."""

    def __init__(self, desk: Desk) -> None:
        self.desk, self.editing = desk, desk.editing
        self._followers: list[tuple[ui.element, Callable[[Any], object]]] = []
        desk.changed.subscribe(self._update)

    def follow(self, element: Element, update: Callable[[Element], object]) -> Element:
        update(element)
        self._followers.append((element, update))
        return element

    def _update(self) -> None:
        self._followers = [follower for follower in self._followers if not follower[0].is_deleted]
        for element, update in self._followers:
            update(element)

    def button(self, text: str, click: Callable[[], object], enabled: Callable[[], object] = lambda: True) -> ui.button:
        button = ui.button(text, on_click=click).props("no-caps unelevated")
        return self.follow(button, lambda it: it.set_enabled(bool(enabled()) and not self.desk.busy))

    def amount(self, label: str, name: str, read: Callable[[], float], write: Callable[[float], object]) -> None:
        ui.label(label)
        slider = named(ui.slider(min=0, max=1, step=0.01, value=0).props("dense"), name)
        slider.on(PLAYER_CHANGED, lambda event: self.desk.change(lambda: write(event.args)))
        slider.on("change", self.editing.release)
        self.follow(slider, lambda it: it.set_value(round(read(), 2)))
        self.follow(ui.label().classes("number"), lambda it: it.set_text(f"{read():.2f}"))

    def slider(self, label: str, control: Control) -> None:
        editing = self.editing
        with ui.element().classes("control"):
            self.amount(
                label, control.name, lambda: float(editing.now.value(control)), lambda to: editing.move(control, to)
            )
            self.lock([control], control.name)

    def colour(self, label: str, control: Control) -> None:
        def choose(code: str) -> None:
            self.editing.move(control, [level / 255 for level in ImageColor.getrgb(code)])

        def show(well: ui.element) -> None:
            code = "#" + bytes(round(255 * level) for level in self.editing.now.value(control).tolist()).hex()
            if well.props.get("value") != code:
                well.props["value"] = code

        with ui.element().classes("control"):
            ui.label(label)
            well = named(ui.element("input").props("type=color"), f"{control.name} colour")
            well.on(
                "input",
                lambda event: self.desk.change(lambda: choose(event.args)),
                js_handler="event => emit(event.target.value)",
            )
            self.follow(well.on("change", self.editing.release, args=[]), show)
            self.lock([control], f"{control.name} colour")

    def lock(self, controls: Collection[Control], name: str) -> None:
        box = named(ui.checkbox().props("dense checked-icon=lock unchecked-icon=lock_open"), f"Lock {name}")
        box.on(PLAYER_CHANGED, lambda event: self.desk.change(lambda: self.editing.lock(controls, event.args)), [None])
        self.follow(box, lambda it: it.set_value(self.editing.now.locks.issuperset(controls)))

    def heading(self, title: str, controls: Collection[Control]) -> None:
        """With a reset and a lock for all that is under it."""
        with ui.element().classes("heading"):
            ui.label(title)
            reset = self.button("Reset", lambda: self.desk.change(lambda: self.editing.reset(controls)))
            named(reset.props("flat dense"), f"Reset {title}")
            self.lock(controls, title)
