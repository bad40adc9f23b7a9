"""The page's pictures: the character, the photo, and an imported rig's landmarks."""

import numpy as np
from nicegui import ui
from nicegui.events import GenericEventArguments

from playerface.editor.controls import PLAYER_CHANGED, Controls
from playerface.editor.pictures import ZOOM_STEPS, Chart
from playerface_data.landmarks import MIRRORED


class Viewer(ui.element, component="viewer.js"):
    def __init__(self, controls: Controls) -> None:
        super().__init__()
        self.props["zoom-steps"] = ZOOM_STEPS
        editing = controls.editing
        shown = editing.now.character, editing.now.rig, editing.expression

        def redraw(_: Viewer) -> None:
            nonlocal shown
            before, shown = shown, (editing.now.character, editing.now.rig, editing.expression)
            if any(old is not new for old, new in zip(before, shown, strict=True)):
                self.run_method("redraw")

        controls.follow(self, redraw)


class LandmarkChart(ui.element, component="landmarks.js"):
    def __init__(self, controls: Controls) -> None:
        super().__init__()
        self.props["twins"] = MIRRORED.tolist()
        editing = controls.editing

        def show(_: LandmarkChart) -> None:
            assert editing.now.landmarks is not None
            points = Chart(editing.now.rig).fractions(editing.now.landmarks).tolist()
            if points != self.props.get("points"):
                self.props.update(points=points, src=f"chart.jpg?rig={editing.now.rig.fingerprint}")

        def move(event: GenericEventArguments) -> None:
            index, *place = event.args
            controls.desk.change(lambda: editing.move_landmark(index, *Chart(editing.now.rig).metres(np.array(place))))

        controls.follow(self.on("moved", move), show)


def photo_frame(controls: Controls, upload: ui.upload) -> ui.element:
    desk, editing = controls.desk, controls.editing

    def show_photo(image: ui.element) -> None:
        photo = editing.now.photo
        image.set_visibility(photo is not None)
        if photo and image.props.get("src") != (address := f"photo.jpg?digest={photo.sitting.digest}"):
            image.props["src"] = address

    def show_faces(choice: ui.select) -> None:
        photo = editing.now.photo
        count, chosen = (photo.faces, photo.face) if photo else (0, None)
        choice.set_visibility(count > 1)
        if len(choice.options) != count:
            choice.set_options(list(range(1, count + 1)))
        if not desk.busy:
            choice.set_value(chosen)

    with ui.element().classes("picture photo") as frame:
        invitation = ui.button("Drop a photo here, or choose one", icon="add_a_photo").props("flat no-caps stack")
        controls.follow(picking(invitation, upload), lambda it: it.set_visibility(editing.now.photo is None))
        controls.follow(ui.element("img").props('alt="The photo"'), show_photo)
        faces = controls.follow(ui.select([], label="Face, from the left").props("dense filled"), show_faces)
        faces.on(
            PLAYER_CHANGED,
            lambda event: desk.work("Reading the photo", lambda: editing.choose_face(event.args["label"])),
        )
    return frame


def picking(button: ui.button, upload: ui.upload) -> ui.button:
    """In the browser itself, which opens a file dialogue only during a click."""
    return button.on("click", js_handler=f"() => runMethod({upload.id}, 'pickFiles', [])")
