import pytest
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route, WebSocketRoute
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from playerface.editor.files import UPLOAD_BYTES
from playerface.editor.guard import Guard

OWN = "http://127.0.0.1:8000"


@pytest.fixture
def client():
    async def greet(socket):
        await socket.accept()
        await socket.send_text("hello")

    routes = [
        Route("/{any:path}", lambda _: PlainTextResponse("private"), methods=["GET", "POST"]),
        WebSocketRoute("/{any:path}", greet),
    ]
    return TestClient(Guard(Starlette(routes=routes), "secret"), OWN)


def test_its_own_page_is_served_but_cannot_be_embedded(client):
    reply = client.post("/secret/upload", headers={"origin": OWN}, content=b"photo")
    assert reply.text == "private" and reply.headers["cross-origin-resource-policy"] == "same-origin"
    assert "frame-ancestors 'none'" in reply.headers["content-security-policy"]
    with client.websocket_connect("ws://127.0.0.1:8000/secret/", headers={"origin": OWN}) as socket:
        assert socket.receive_text() == "hello"


@pytest.mark.parametrize(
    ("path", "headers"),
    [
        ("/", {}),
        ("/secrets/", {}),
        ("/é/", {}),
        ("/secret/", {"origin": "http://127.0.0.1:9000"}),
        ("/secret/", {"origin": "null"}),
        ("/secret/", {"host": "other.test:8000", "origin": "http://other.test:8000"}),
    ],
)
def test_any_other_page_is_refused(client, path, headers):
    assert client.get(path, headers=headers).status_code == 403
    with pytest.raises(WebSocketDisconnect), client.websocket_connect(f"ws://127.0.0.1:8000{path}", headers=headers):
        pass


def test_an_upload_that_is_too_large_or_of_no_stated_size_is_refused_unread(client):
    assert client.post("/secret/", headers={"content-length": str(2 * UPLOAD_BYTES)}).status_code == 413
    assert client.post("/secret/", content=iter([b"photo"])).status_code == 413
