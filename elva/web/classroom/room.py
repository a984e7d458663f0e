"""The HTTPS server that `elva app --classroom` opens to the room."""

import logging
import socket
import threading
from typing import Any

from cheroot import wsgi
from cheroot.ssl.builtin import BuiltinSSLAdapter

from elva.errors import InputError
from elva.web.classroom.certificate import certificate_for
from elva.web.classroom.passes import Passes
from elva.web.classroom.room_app import create_room_app
from elva.web.giving.sound import MAX_BYTES
from elva.web.workspace import Workspace

log = logging.getLogger(__name__)


class _Tls(BuiltinSSLAdapter):
    """Shakes hands in a worker. Cheroot's own would let one sleeping tablet hold up the room."""

    def wrap(self, sock: socket.socket) -> tuple[socket.socket, dict[str, str]]:
        wrapped = self.context.wrap_socket(sock, server_side=True, do_handshake_on_connect=False)
        return wrapped, {"wsgi.url_scheme": "https"}


class _Server(wsgi.Server):
    max_request_header_size = 32_000
    max_request_body_size = 2 * MAX_BYTES  # past this, it does not even read to the end

    def error_log(self, msg: str = "", level: int = 20, traceback: bool = False) -> None:
        # Every device hangs up once, to show its certificate warning.
        log.debug("%s", msg, exc_info=traceback)


class Room:
    """Serves the recording screens of `space` at `address` alone, on `port`, until `close`."""

    def __init__(self, space: Workspace, address: str, port: int) -> None:
        self.address, self.passes = address, Passes(space.book)
        self.certificate = certificate_for(address)
        app: Any = create_room_app(space, self.passes, address)
        self._server = _Server((address, port), app, 32, request_queue_size=64, shutdown_timeout=1)
        self._server.ssl_adapter = _Tls(str(self.certificate.path), str(self.certificate.path))
        try:
            self._server.prepare()
        except OSError as error:
            raise InputError(
                f"Cannot serve the room at {address}, port {port}. Check that the address is this "
                "computer's, or choose another --classroom-port."
            ) from error
        threading.Thread(target=self._server.serve, name="room", daemon=True).start()

    @property
    def link(self) -> str:
        """What a device opens."""
        return f"https://{self.address}:{self._server.bind_addr[1]}"

    def close(self) -> None:
        """Stop listening."""
        self._server.stop()
