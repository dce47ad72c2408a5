"""The practice model on a port, for any OpenAI or Anthropic client."""

import socket

import httpx2
import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from toolcourse.practice.provider import MOST_BYTES, Provider


def serve(listener: socket.socket) -> None:
    """Answer until interrupted. Requests are not logged: they carry keys."""
    provider = Provider()

    async def answer(request: Request) -> Response:
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > MOST_BYTES:  # enough for the provider to refuse it
                break
        url = httpx2.URL(path=request.scope["path"])
        reply = provider.handle(
            httpx2.Request(request.method, url, headers=request.headers.raw, content=bytes(body))
        )
        return Response(reply.content, reply.status_code, reply.headers)

    app = Starlette(routes=[Route("/{path:path}", answer, methods=["GET", "POST", "PUT", "DELETE"])])
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply waits 40 ms
    uvicorn.Server(uvicorn.Config(app, log_level="critical", access_log=False)).run([listener])
