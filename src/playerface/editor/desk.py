"""Between the editing state and the open pages: runs each change, and tells every page of it or of its fault."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from nicegui import Event, run, ui

from playerface.editor.files import File
from playerface.editor.state import Draft, Editing
from playerface.errors import PlayerfaceError
from playerface_render.errors import RenderError

log = logging.getLogger(__name__)


class Desk:
    def __init__(self, editing: Editing) -> None:
        self.editing = editing
        self.busy = ""  # what is being done; no other change is taken meanwhile
        self.fault = ""
        self.changed: Event[[]] = Event()

    def change(self, action: Callable[[], object]) -> None:
        if not self.busy:
            with self._reporting():
                action()

    async def work(self, doing: str, action: Callable[[], object]) -> None:
        """In a thread, so that the character can still be turned."""
        if not self.busy:
            with self._reporting(doing):
                self.changed.emit()
                await run.io_bound(action)

    async def save(self, write: Callable[[Draft], File]) -> None:
        written: list[File] = []
        await self.work("Saving", lambda: written.append(write(self.editing.now)))
        for name, content in written:
            ui.download.content(content, name, "application/octet-stream")

    def refuse(self, fault: str) -> None:
        self.fault = fault
        self.changed.emit()

    @contextmanager
    def _reporting(self, doing: str = "") -> Iterator[None]:
        self.busy, self.fault = doing, ""
        try:
            yield
        except (PlayerfaceError, RenderError, OSError) as error:
            self.fault = str(error)
        except Exception as error:  # the player's work is still there to be saved
            log.exception("the editor failed")
            self.fault = f"that failed ({type(error).__name__}); the terminal has the details"
        finally:
            self.busy = ""
            self.changed.emit()
