"""The shop's HTTP service: a real server on a free loopback port, which can be told to fail."""

import json
import os
import random
import socketserver
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from itertools import repeat
from typing import Literal, get_args
from urllib.parse import parse_qsl, unquote, urlsplit

from toolcourse.errors import CourseError
from toolcourse.loopback import HOST, exempt_loopback_from_proxies
from toolcourse.shop import endpoints

Fault = Literal[401, 404, 429, 500, "slow", "wrong shape", "down"]


class Service:
    """Serves JSON at `url`:

    GET /tips/random             no key
    GET /parcels/PX-7001         no key
    GET /weather?city=Oslo       needs `key`, as `&key=` or in an `X-API-Key` header

    `requests` lists the path of each request received.
    """

    key = endpoints.KEY

    def __init__(self) -> None:
        self.requests: list[str] = []
        self._faults: Iterator[Fault] = iter(())
        self._delay = 0.0
        self._random = random.Random(1)  # seeded, so that a lesson reads the same on every run
        server = _Server((HOST, 0), _Handler)
        server.service = self
        self.url = f"http://{HOST}:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, daemon=True).start()

    def __repr__(self) -> str:
        return f"<the shop's service at {self.url}>"

    @contextmanager
    def failing(self, how: Fault, *, times: int | None = None, seconds: float = 5) -> Iterator[None]:
        """Inside the `with` block, fail every request, or only the first `times`.

        "slow" answers after `seconds`, "wrong shape" is a 200 with other JSON, and "down" hangs up.
        """
        if how not in get_args(Fault):
            raise CourseError(f"The service cannot fail with {how!r}. Choose one of {get_args(Fault)}.")
        before = self._faults, self._delay
        self._faults, self._delay = repeat(how) if times is None else repeat(how, times), seconds
        try:
            yield
        finally:
            self._faults, self._delay = before

    def _answer(self, target: str, header_key: str) -> endpoints.Answer | None:
        url = urlsplit(target)
        self.requests.append(url.path)
        match next(self._faults, None):
            case "down":
                return None
            case "wrong shape":
                return HTTPStatus.OK, {"notice": "This API is being upgraded."}
            case "slow":
                time.sleep(self._delay)
            case int(status):
                return endpoints.failure(HTTPStatus(status))
        parameters = dict(parse_qsl(url.query))
        match url.path.strip("/").split("/"):
            case ["tips", "random"]:
                return endpoints.tip(self._random.randrange(len(endpoints.TIPS)))
            case ["parcels", parcel_id]:
                return endpoints.parcel(unquote(parcel_id))
            case ["weather"]:
                return endpoints.weather(parameters.get("city", ""), parameters.get("key", header_key))
        return endpoints.failure(HTTPStatus.NOT_FOUND, "Try /tips/random, /parcels/ID or /weather?city=NAME")


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128
    service: Service


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        answer = self.server.service._answer(self.path, self.headers.get("X-API-Key", ""))
        if answer is None:
            return
        status, body = answer
        content = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        if status == HTTPStatus.TOO_MANY_REQUESTS:
            self.send_header("Retry-After", "30")
        self.end_headers()
        self.wfile.write(content)

    def handle(self) -> None:
        with suppress(ConnectionError):  # the client timed out and left
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        """Print nothing: a request line can hold the key."""


def start_service() -> Service:
    """Start the service, or return the one that is running. It ends with the kernel."""
    exempt_loopback_from_proxies()
    return _service(os.getpid())


@cache
def _service(_process_id: int) -> Service:
    # Keyed by process: a forked child has none of its parent's threads.
    return Service()
