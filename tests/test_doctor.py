"""`toolcourse doctor`: each fault is named, with its next step."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from toolcourse import course, doctor, models
from toolcourse.cli import main


@pytest.fixture
def diagnose(tmp_path, monkeypatch, capsys):
    (tmp_path / "workspace").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("TOOLCOURSE_MODEL")

    def diagnose(settings=b"", *, code):
        (tmp_path / "workspace" / ".env").write_bytes(settings)
        exit_code = main(["doctor", "--dir", "workspace"])
        printed = "".join(capsys.readouterr())
        assert exit_code == code, printed
        return printed

    return diagnose


@pytest.fixture
def no_kernel(monkeypatch):
    monkeypatch.setattr(doctor, "_kernel", lambda: "left out, for speed")


def test_a_sound_set_up_passes(diagnose):
    printed = diagnose(code=0)
    assert "ok    Model" in printed and "practice model" in printed and "All is well" in printed


def test_a_kernel_that_dies_is_a_fault(diagnose, tmp_path, monkeypatch):
    (tmp_path / "ipykernel_launcher.py").write_text("raise SystemExit(1)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert "FAULT Kernel    It did not start" in diagnose(code=1)


def test_a_version_off_its_pin_is_a_note_and_a_missing_package_a_fault(
    diagnose, no_kernel, tmp_path, monkeypatch
):
    (tmp_path / "requirements.txt").write_text("langchain==0.1\nabsent==1 ; python_version < '3'\n-e .\n")
    monkeypatch.setattr(course, "ROOT", tmp_path)
    printed = diagnose(code=0)
    assert "note  Packages  1 of 1" in printed and "(wanted: ==0.1)" in printed

    monkeypatch.setattr(doctor.metadata, "requires", lambda name: ["absent>=1"])
    assert "FAULT Packages  absent is missing" in diagnose(code=1)


def test_unreadable_settings_are_a_fault_and_no_model_is_tried(diagnose, no_kernel):
    printed = diagnose("TOOLCOURSE_MODEL=practice".encode("utf-16"), code=1)
    assert "FAULT Settings" in printed and "UTF-8" in printed and "Model " not in printed


def test_settings_in_a_file_that_is_not_read_are_pointed_out(diagnose, no_kernel, tmp_path):
    (tmp_path / "workspace" / ".env.txt").write_text("TOOLCOURSE_MODEL=practice")
    assert ".env.txt is not read" in diagnose(code=0)


def test_a_model_that_calls_no_tool_is_a_fault(diagnose, no_kernel, monkeypatch):
    monkeypatch.setattr(models, "chat_model", lambda: models.practice_model(["It is 851."]))
    assert "without calling the tool" in diagnose(code=1)


def test_a_refused_key_is_named_and_never_shown(diagnose, no_kernel):
    class Refusal(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(401)
            self.end_headers()
            self.wfile.write(json.dumps({"error": {"message": self.headers["Authorization"]}}).encode())

    with HTTPServer(("127.0.0.1", 0), Refusal) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        settings = f"TOOLCOURSE_BASE_URL=http://127.0.0.1:{server.server_port}/v1\n"
        settings += "TOOLCOURSE_MODEL=openai:any\nOPENAI_API_KEY=sk-made-up-for-a-test\n"
        printed = diagnose(settings.encode(), code=1)
        server.shutdown()
    assert "FAULT Model" in printed and "key" in printed and "made-up" not in printed
