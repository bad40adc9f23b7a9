"""The tabs beside the character."""

from functools import partial

from nicegui import ui

from playerface.editor.controls import PLAYER_CHANGED, Controls
from playerface.editor.files import rig_file
from playerface.editor.names import moods, readable, slider_groups
from playerface.editor.state import Control

_CHIPS = "no-caps unelevated dense"


def face_panel(controls: Controls) -> None:
    """One bone at a time: two hundred sliders at once would slow the page, and the player."""
    groups = slider_groups(controls.editing.now.rig)

    @ui.refreshable
    def part_rows(part: str) -> None:
        @ui.refreshable
        def bone_rows(bone: str) -> None:
            sliders = groups[part][bone]
            if len(groups[part]) > 1:
                controls.heading(bone, [Control("identity", name) for name in sliders])
            for name, label in sliders.items():
                controls.slider(label, Control("identity", name))

        bones = list(groups[part])
        controls.heading(f"{part}: all", [Control("identity", name) for bone in bones for name in groups[part][bone]])
        if len(bones) > 1:
            ui.toggle(bones, value=bones[0], on_change=lambda event: bone_rows.refresh(event.value)).props(_CHIPS)
        bone_rows(bones[0])

    parts = list(groups)
    ui.toggle(parts, value=parts[0], on_change=lambda event: part_rows.refresh(event.value)).props(_CHIPS)
    part_rows(parts[0])


def look_panel(controls: Controls) -> None:
    desk, editing = controls.desk, controls.editing
    if styles := editing.now.rig.hairstyle_names:
        hair = ui.toggle({style: readable(style) for style in styles}).props(_CHIPS)
        # Quasar gives the option's place in the list.
        hair.on(PLAYER_CHANGED, lambda event: desk.change(lambda: editing.wear(styles[event.args])), [None])
        controls.follow(hair, lambda it: it.set_value(editing.now.character.hairstyle or styles[0]))

    def show_texture(switch: ui.switch) -> None:
        switch.set_enabled(editing.now.photo is not None or editing.now.origin.skin is not None)
        if not desk.busy:
            switch.set_value(editing.now.character.skin is not None)

    texture = controls.follow(ui.switch("The photo's own skin"), show_texture)
    texture.on(PLAYER_CHANGED, lambda event: desk.work("Painting", lambda: editing.use_texture(event.args)), [None])

    colours = [Control("colours", name) for name in editing.now.names("colours")]
    traits = [Control("traits", name) for name in editing.now.names("traits")]
    for title, group, row in ("Colours", colours, controls.colour), ("Traits", traits, controls.slider):
        if group:
            controls.heading(title, group)
        for control in group:
            row(readable(control.name), control)


def expression_panel(controls: Controls) -> None:
    editing = controls.editing

    def amount_of(name: str) -> float:
        return float(editing.expression[0, editing.now.rig.expression_names.index(name)])

    def change(name: str, amount: float) -> None:
        editing.try_expression({name: amount}, on_top=True)

    with ui.element().classes("buttons"):
        for mood, amounts in moods(editing.now.rig).items():
            show = partial(controls.desk.change, partial(editing.try_expression, amounts))
            controls.button(mood, show).props("outline dense")
    ui.label("Only to try on: the saved character is neutral.").classes("hint")
    for name in editing.now.rig.expression_names:
        with ui.element().classes("control"):
            controls.amount(readable(name), name, partial(amount_of, name), partial(change, name))


def landmark_panel(controls: Controls) -> None:
    desk, editing = controls.desk, controls.editing
    ui.label("Drag each point onto its feature; its twin on the other side follows. Then rig again.")
    with ui.element().classes("buttons"):
        controls.button(
            "Rig again", lambda: desk.work("Rigging", editing.rig_again), lambda: editing.now.landmarks_moved
        )
        controls.button("Save rig", lambda: desk.save(rig_file), lambda: not editing.now.landmarks_moved)
    ui.label("That makes a new rig. Characters saved afterwards need it, so save it too.").classes("hint")
