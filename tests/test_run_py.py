"""`python run.py` in a copy of the clone, offline: pip fetches a stand-in for uv from a folder."""

import ast
import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from toolcourse import course
from toolcourse_setup.installer import UV_VERSION, uv_variables

posix_only = pytest.mark.skipif(os.name == "nt", reason="the stand-in for uv is a POSIX script")

# Both a shell script and Python: a shebang line cannot hold a path with spaces.
STAND_IN = """#!/bin/sh
"exec" "$TEST_PYTHON" "$0" "$@"
import json, os, pathlib, sys
with open("uv.log", "a") as log:
    print(json.dumps(sys.argv[1:]), file=log)
if os.environ.get("UV_FAILS"):
    sys.exit(1)
if sys.argv[2] == "compile":
    print("alpha==2", *(["linter==3"] if "dev" in sys.argv else []), sep="\\n")
packages = next(pathlib.Path(".venv").glob("lib/*/site-packages"))
(packages / "_editable_impl_toolcourse.pth").write_text(os.path.abspath("src"))
"""


@pytest.fixture
def clone(tmp_path, monkeypatch):
    folder = tmp_path / "José's clone"
    shutil.copytree(course.ROOT / "src", folder / "src")
    shutil.copy(course.ROOT / "run.py", folder)
    (folder / "requirements.txt").write_text("alpha==1\n")
    with zipfile.ZipFile(tmp_path / f"uv-{UV_VERSION}-py3-none-any.whl", "w") as wheel:
        script = zipfile.ZipInfo(f"uv-{UV_VERSION}.data/scripts/uv")
        script.external_attr = 0o100755 << 16
        wheel.writestr(script, STAND_IN)
        about = f"uv-{UV_VERSION}.dist-info"
        wheel.writestr(f"{about}/METADATA", f"Metadata-Version: 2.1\nName: uv\nVersion: {UV_VERSION}\n")
        wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{about}/RECORD", "")
    monkeypatch.setenv("TEST_PYTHON", sys.executable)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", tmp_path.as_uri())
    return folder


def run(clone, *words, **variables):
    command = [sys.executable, clone / "run.py", *words]
    return subprocess.run(
        command, capture_output=True, text=True, env=os.environ | variables, cwd=clone.parent
    )


def installs(clone):
    return [json.loads(line) for line in (clone / "uv.log").read_text().splitlines()]


@posix_only
def test_set_up_repeats_only_when_the_pins_change(clone):
    first = run(clone, "--help")
    assert "python run.py test" in first.stdout and "doctor" in first.stdout, first.stderr
    assert "--no-index" in installs(clone)[0]

    moved = clone.rename(clone.with_name("moved"))
    again = run(moved, "--port", "many")
    assert "toolcourse start: error" in again.stderr and again.returncode == 2
    assert len(installs(moved)) == 1

    (moved / "requirements.txt").write_text("alpha==2\n")
    assert run(moved, "--help").returncode == 0
    assert len(installs(moved)) == 2 and "--force-reinstall" not in installs(moved)[1]


@posix_only
def test_set_up_recovers_from_a_half_made_environment_and_a_failed_install(clone):
    (clone / ".venv" / "bin").mkdir(parents=True)
    failed = run(clone, "--help", UV_FAILS="1")
    assert failed.returncode == 1 and "Traceback" not in failed.stderr
    assert "Trying pip" in failed.stderr and "run the same command again" in failed.stderr

    assert run(clone, "--help").returncode == 0
    assert "--force-reinstall" in installs(clone)[-1]


@posix_only
def test_pins_keeps_the_developers_tools_out_of_the_learners_file(clone):
    assert run(clone, "pins", "--no-refresh").returncode == 0
    assert (clone / "requirements.txt").read_text() == "alpha==2\n-e .\n"
    assert (clone / "requirements-dev.txt").read_text() == "linter==3\n"


@pytest.mark.parametrize(
    ("pretence", "cure"),
    [("sys.version_info = (3, 10, 4)", "3.11 or later"), ("sys.modules['venv'] = None", "-venv")],
)
def test_an_unfit_python_gets_one_sentence(clone, pretence, cure):
    code = f"import runpy, sys; {pretence}; runpy.run_path('run.py', run_name='__main__')"
    result = subprocess.run([sys.executable, "-c", code], cwd=clone, capture_output=True, text=True)
    assert result.returncode == 1 and cure in result.stderr and len(result.stderr.splitlines()) == 1
    assert not (clone / ".venv").exists()


def test_run_py_has_no_syntax_that_an_old_python_cannot_read():
    tree = ast.parse(Path(course.ROOT, "run.py").read_text(), feature_version=(3, 4))
    assert not any(isinstance(node, ast.JoinedStr | ast.FunctionDef) for node in ast.walk(tree))


def test_pips_settings_reach_uv_in_pips_order_of_precedence():
    variables = uv_variables(
        ":env:.index-url='https://me:a=b@mirror.test/simple'\n"
        "download.proxy='http://unrelated.test'\n"
        "global.cert='C:\\\\My Certificates\\\\ca.pem'\n"
        "global.find-links='\\n/one\\n/two'\n"
        "global.index-url='https://other.test/simple'\n"
    )
    assert variables["UV_INDEX_URL"] == "https://me:a=b@mirror.test/simple"
    assert variables["SSL_CERT_FILE"] == r"C:\My Certificates\ca.pem"
    assert variables["UV_FIND_LINKS"] == "/one,/two"
    assert "HTTPS_PROXY" not in variables
