"""The page: a toolbar, the photo beside the character, and the tabs."""

from pathlib import Path

from nicegui import ui
from nicegui.events import KeyEventArguments, MultiUploadEventArguments

from playerface.editor import files, panels
from playerface.editor.controls import Controls
from playerface.editor.desk import Desk
from playerface.editor.stage import LandmarkChart, Viewer, photo_frame, picking

_LANDMARKS = "Landmarks"


def build_page(desk: Desk) -> None:
    ui.add_css(Path(__file__).with_name("page.css"))
    ui.colors(primary="#35618f")
    controls, upload = Controls(desk), _upload(desk)
    _undo_keys(desk)
    imported = desk.editing.now.landmarks is not None
    contents = {"Face": panels.face_panel, "Look": panels.look_panel, "Expression": panels.expression_panel}
    if imported:
        contents[_LANDMARKS] = panels.landmark_panel

    with ui.element().classes("editor") as page:
        _toolbar(controls, upload)
        with ui.element("main"):
            _messages(controls)
            pictures = ui.element().classes("pictures")
            ui.label("Drag the character to turn it, scroll to zoom, double-click for the front.").classes("hint")
        with ui.element("aside"):
            with ui.tabs().props("dense no-caps align=justify") as tabs:
                for name in contents:
                    ui.tab(name)
            with ui.tab_panels(tabs, value="Face", keep_alive=False) as tab_panels:
                for name, fill in contents.items():
                    with ui.tab_panel(name):
                        fill(controls)
            controls.follow(tab_panels, lambda it: it.props.set_bool("inert", bool(desk.busy)))
    with pictures:
        photo_frame(controls, upload).bind_visibility_from(tabs, "value", lambda tab: tab != _LANDMARKS)
        if imported:
            LandmarkChart(controls).classes("picture").bind_visibility_from(tabs, "value", value=_LANDMARKS)
        Viewer(controls).classes("picture")
    page.on("dragover.prevent", js_handler="() => {}")
    page.on("drop.prevent", js_handler=f"event => runMethod({upload.id}, 'addFiles', [event.dataTransfer.files])")


def _upload(desk: Desk) -> ui.upload:
    async def receive(event: MultiUploadEventArguments) -> None:
        received = [files.File(file.name, await file.read()) for file in event.files]
        upload.reset()
        if desk.busy:
            desk.refuse("the editor was busy: give it that file again")
        await desk.work("Opening", lambda: files.open_upload(desk.editing, received))

    def fail() -> None:
        upload.reset()
        desk.refuse("the upload failed")

    upload = ui.upload(multiple=True, auto_upload=True, max_total_size=files.UPLOAD_BYTES, on_multi_upload=receive)
    upload.on_rejected(lambda: desk.refuse(files.TOO_MUCH))
    return upload.on("failed", fail, args=[])


def _undo_keys(desk: Desk) -> None:
    def press(event: KeyEventArguments) -> None:
        key, held = event.key.name.lower(), event.modifiers
        if event.action.keydown and (held.ctrl or held.meta) and key in ("z", "y"):
            desk.change(desk.editing.redo if key == "y" or held.shift else desk.editing.undo)

    ui.keyboard(press, ignore=[])


def _toolbar(controls: Controls, upload: ui.upload) -> None:
    desk, editing = controls.desk, controls.editing
    with ui.element("header"):
        picking(ui.button("Open").props("no-caps outline"), upload)
        controls.follow(ui.label().classes("name"), lambda it: it.set_text(editing.now.name))
        controls.button("Undo", lambda: desk.change(editing.undo), lambda: editing.past).props("flat icon=undo")
        controls.button("Redo", lambda: desk.change(editing.redo), lambda: editing.future).props("flat icon=redo")
        unlock = controls.button(
            "", lambda: desk.change(lambda: editing.lock(editing.now.locks, False)), lambda: editing.now.locks
        )
        controls.follow(unlock.props("flat"), lambda it: it.set_text(f"Unlock all ({len(editing.now.locks)})"))
        controls.button("Fit to photo", lambda: desk.work("Fitting", editing.fit), lambda: editing.now.photo)
        controls.button("Save JSON", lambda: desk.save(files.character_file)).props("outline")
        controls.button("Save GLB", lambda: desk.save(files.glb_file)).props("outline")


def _messages(controls: Controls) -> None:
    desk = controls.desk

    def warnings() -> str:
        photo = desk.editing.now.photo
        found = photo.sitting.warnings if photo else []
        return "\n".join(f"Warning: {warning.removesuffix(' (see --face)')}" for warning in found)

    with ui.element().classes("messages"):
        controls.follow(ui.label().classes("fault").props("role=alert"), lambda it: it.set_text(desk.fault))
        controls.follow(ui.label().classes("warning").props("role=note"), lambda it: it.set_text(warnings()))
        status = ui.label().classes("busy").props("role=status")
        controls.follow(status, lambda it: it.set_text(desk.busy and f"{desk.busy}…"))
