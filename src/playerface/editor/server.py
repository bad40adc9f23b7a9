"""Serves the editor to this computer alone."""

import secrets
import socket
import threading
import warnings
import webbrowser
from pathlib import Path
from typing import Annotated

import uvicorn
from fastapi import APIRouter, FastAPI, HTTPException, Query, Response
from nicegui import ui
from PIL import Image

from playerface.character.portrait import Shot
from playerface.editor import pictures
from playerface.editor.desk import Desk
from playerface.editor.files import open_path
from playerface.editor.guard import HOST, Guard
from playerface.editor.page import build_page
from playerface.editor.state import Editing
from playerface.errors import PlayerfaceError
from playerface.rig import load_rig

Degrees = Annotated[float, Query(ge=-180, le=180)]


def edit(
    start: Path | None = None, model: Path | None = None, rig: Path | None = None, port: int = 0, browse: bool = True
) -> None:
    """Until it is interrupted, and once in a process. `start` is a photo or a character file."""
    with _listen(port) as listener:
        editing = Editing(load_rig(rig), model)
        if start:
            open_path(editing, start)
            editing.past.clear()
        pictures.character_picture(editing, Shot(), sharp=False)  # the first picture compiles the rasteriser
        secret = secrets.token_urlsafe(16)
        config = uvicorn.Config(
            Guard(_application(editing, f"/{secret}"), secret), log_level="warning", timeout_graceful_shutdown=2
        )
        address = f"http://{HOST}:{listener.getsockname()[1]}/{secret}/"
        print(f"The editor is at {address} (Ctrl+C ends it)", flush=True)
        if browse:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        # NiceGUI looks through every object for its server, which sets off one that torch has deprecated.
        warnings.filterwarnings("ignore", category=FutureWarning, module="nicegui")
        uvicorn.Server(config).run([listener])


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((HOST, port))
    except (OSError, OverflowError) as error:
        raise PlayerfaceError(f"--port {port}: cannot listen there ({error})") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)  # or small messages wait 40 ms for each other
    return listener


def _application(editing: Editing, prefix: str) -> FastAPI:
    application, desk = FastAPI(openapi_url=None), Desk(editing)
    application.include_router(_picture_routes(editing), prefix=prefix)
    ui.page("/")(lambda: build_page(desk))
    ui.run_with(
        application,
        mount_path=prefix,
        title="playerface",
        language="en-US",
        favicon="🙂",
        tailwind=False,
        reconnect_timeout=30,
        gzip_middleware_factory=None,
        show_welcome_message=False,
    )
    return application


def _picture_routes(editing: Editing) -> APIRouter:
    """The page asks for a picture only when the last has come, so it never falls behind a drag."""
    routes = APIRouter()

    def reply(picture: Image.Image) -> Response:
        return Response(pictures.jpeg(picture), headers={"Cache-Control": "no-store"}, media_type="image/jpeg")

    @routes.get("/character.jpg")
    def character(
        size: Annotated[int, Query(ge=16, le=1024)],
        yaw: Degrees = 0,
        pitch: Degrees = 0,
        zoom: Annotated[int, Query(ge=0, le=pictures.ZOOM_STEPS)] = 0,
        sharp: bool = True,
    ) -> Response:
        return reply(pictures.character_picture(editing, Shot(size, yaw, pitch), zoom, sharp))

    @routes.get("/photo.jpg")
    def photo() -> Response:
        if (opened := editing.now.photo) is None:
            raise HTTPException(404)
        return reply(pictures.photo_picture(opened))

    @routes.get("/chart.jpg")
    def chart() -> Response:
        return reply(pictures.Chart(editing.now.rig).picture())

    return routes
