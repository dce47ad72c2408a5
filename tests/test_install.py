"""The course, installed from a wheel and from a git URL. Its dependencies are this Python's, so no network."""

import csv
import os
import shutil
import subprocess
import sys
import zipfile

import httpx2
import pytest
from running_lab import running_lab

from toolcourse import course

OFFLINE = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"]


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.fixture
def checkout(tmp_path):
    folder = tmp_path / "checkout"
    for name in ("src", "docs", *course.FOLDERS):
        shutil.copytree(course.ROOT / name, folder / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", "requirements.txt", ".env.example", ".gitignore"):
        shutil.copy(course.ROOT / name, folder)
    (folder / "notebooks" / ".env").write_text("OPENAI_API_KEY=private")
    return folder


def wheel(checkout):
    run(sys.executable, "-m", "pip", "wheel", *OFFLINE, "--wheel-dir", checkout / "dist", checkout)
    return next((checkout / "dist").glob("*.whl"))


def git_url(checkout):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    for words in (["init"], ["add", "."], [*author, "commit", "-m", "The course"]):
        run("git", *words, cwd=checkout, env=environment)
    return f"git+{checkout.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_an_installed_course_opens_assigns_and_grades(package, checkout, tmp_path):
    site, home = tmp_path / "site", tmp_path / "my home"
    run(sys.executable, "-m", "pip", "install", *OFFLINE, "--no-compile", "--target", site, package(checkout))
    assert not list(site.rglob(".env")) and not (site / "toolcourse_setup").exists()
    toolcourse = [sys.executable, "-m", "toolcourse"]
    home.mkdir()

    with running_lab(toolcourse, home, PYTHONPATH=str(site)) as address:
        assert f"/lab/tree/notebooks/{course.lessons()[0]}.ipynb?token=" in address
        assert "JupyterLab" in httpx2.get(address, trust_env=False).text
    for folder in ("docs", *course.FOLDERS):
        for original in (checkout / folder).glob("[!._]*.*"):
            assert (home / "workspace" / folder / original.name).read_bytes() == original.read_bytes()

    at_home = {"cwd": home, "env": os.environ | {"PYTHONPATH": str(site)}}
    run(*toolcourse, "assign", "00", "--out", "hand-out", **at_home)
    (home / "in").mkdir()
    shutil.copy(course.notebook_path("solutions", course.lessons()[0]), home / "in" / "ada.ipynb")
    shutil.copy(next((home / "hand-out").rglob("*.ipynb")), home / "in" / "bob.ipynb")
    run(*toolcourse, "grade", "in", "--out", "marks", **at_home)
    with open(home / "marks" / "grades.csv", encoding="utf-8-sig", newline="") as grades:
        assert [float(row["first-tool"]) for row in csv.DictReader(grades)] == [1, 0]


def test_an_editable_install_gets_no_copy_of_the_notebooks(checkout):
    run(
        sys.executable,
        "-c",
        "from hatchling.build import build_editable; build_editable('dist')",
        cwd=checkout,
    )
    with zipfile.ZipFile(next((checkout / "dist").glob("*.whl"))) as built:
        assert not [name for name in built.namelist() if name.startswith("toolcourse/")]
