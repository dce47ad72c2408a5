"""A real provider's client, against loopback servers that the tests start."""

import asyncio
import json
import os
import re
import socket
import subprocess
import sys
import threading
import traceback
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import requests
from langchain_core.exceptions import ModelConnectionError, ModelError, ModelTimeoutError
from langchain_core.tools import tool

from toolcourse import chat_model, check
from toolcourse.errors import CourseError
from toolcourse.models import practice_only, real
from toolcourse.practice.provider import MOST_BYTES

KEY = "sk-made-up-for-a-test"
both_providers = pytest.mark.parametrize("provider", ["openai", "anthropic"])


@tool
def multiply(a: int, b: int) -> int:
    """Multiply two numbers."""
    return a * b


@pytest.fixture(scope="module")
def served():
    """The variables that `toolcourse serve` prints."""
    command = [sys.executable, "-m", "toolcourse", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        printed = "".join(iter(server.stdout.readline, "Press Ctrl+C to stop.\n"))
        yield dict(re.findall(r'(\w+)="(.*)"', printed))
        server.terminate()
        assert server.stdout.read() == "", "requests carry keys, so none is logged"


@pytest.fixture
def choose(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def choose(provider, url, key=""):
        monkeypatch.setenv("TOOLCOURSE_MODEL", f"{provider}:any-name")
        monkeypatch.setenv("TOOLCOURSE_BASE_URL", url)
        monkeypatch.setenv(f"{provider.upper()}_API_KEY", key)
        return chat_model()

    return choose


def test_a_tutorials_script_runs_unchanged_on_the_server(served):
    script = """
from anthropic import Anthropic
from langchain.chat_models import init_chat_model
from openai import OpenAI

def multiply(a: int, b: int) -> int:
    "Multiply two numbers."

for name in ("openai:some-model", "anthropic:some-model"):
    print(init_chat_model(name).bind_tools([multiply]).invoke("What is 6 times 7?").tool_calls[0]["args"])
print(OpenAI().responses.create(model="x", input="Hello").status)
print(Anthropic().messages.create(model="x", max_tokens=99, messages=[{"role": "user", "content": "Hi"}]).stop_reason)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], env=os.environ | served, text=True)
    assert printed.splitlines() == ["{'a': 6, 'b': 7}"] * 2 + ["completed", "end_turn"]


@pytest.mark.parametrize(
    ("body", "status"),
    [("{", 400), ("[" * 50_000, 400), (" " * (MOST_BYTES + 1), 413)],
    ids=["not JSON", "too deep", "too big"],
)
def test_a_bad_request_gets_an_error_in_the_providers_shape(served, body, status):
    replies = [
        requests.post(served["OPENAI_BASE_URL"] + path, data=body, headers={"x-api-key": KEY}, timeout=30)
        for path in ("/chat/completions", "/messages")
    ]
    assert [reply.status_code for reply in replies] == [status, status]
    assert (
        replies[0].json()["error"]["type"] == "invalid_request_error" and replies[1].json()["type"] == "error"
    )


@both_providers
def test_a_compatible_server_needs_no_key(served, choose, provider):
    model = choose(provider, served[f"{provider.upper()}_BASE_URL"]).bind_tools([multiply])
    assert model.invoke("What is 6 times 7?").tool_calls[0]["args"] == {"a": 6, "b": 7}


def test_a_real_model_refuses_to_send_during_a_check(served, choose):
    model = choose("openai", served["OPENAI_BASE_URL"])
    for send in (
        model.invoke,
        lambda text: list(model.stream(text)),
        lambda text: asyncio.run(model.ainvoke(text)),
    ):
        with practice_only(), pytest.raises(CourseError, match="never calls a real model"):
            send("Hello")

    @tool
    def get_delivery_cost(order_total: float) -> float:
        """Ask the model."""
        return model.invoke("Hello")

    assert "never calls a real model" in check("first-tool", get_delivery_cost).reason
    assert model.invoke("Hello").text


@both_providers
def test_a_server_that_is_not_there_or_never_answers_gets_a_sentence(choose, provider, monkeypatch):
    monkeypatch.setattr(real, "TIMEOUT_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(ModelTimeoutError, match="no reply in 0.2 seconds"):
            choose(provider, url).invoke("Hello")
    monkeypatch.setattr(real, "TIMEOUT_SECONDS", 30)
    with pytest.raises(ModelConnectionError, match="start it, or mend the address"):
        choose(provider, url).invoke("Hello")


@both_providers
@pytest.mark.parametrize("status", [400, 401])
def test_a_key_that_the_provider_quotes_back_is_not_shown(choose, provider, status):
    class Echo(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps({"error": {"message": str(self.headers)}}).encode())

    with HTTPServer(("127.0.0.1", 0), Echo) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        model = choose(provider, f"http://127.0.0.1:{server.server_port}", KEY)
        with pytest.raises(ModelError) as raised:
            list(model.stream("Hello"))
        server.shutdown()
    shown = "".join(traceback.format_exception(raised.value)) + repr(model) + str(raised.value.body)
    assert "_API_KEY]" in shown and KEY not in shown
