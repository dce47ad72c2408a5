"""The same marks from nbgrader and from Gradescope's autograder."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from classroom import (
    answered,
    grade,
    nbgrader_course,
    nbgrader_marks,
    own_notebook,
    slugs,
    toolcourse,
    write_folder,
)

# Stands in for uv, which would download every package: the new environment is the one that runs the tests.
UV = """#!/bin/sh
if [ "$1" = venv ]; then
    mkdir -p "$4/bin" && printf '#!/bin/sh\\nexec "$TESTS_PYTHON" "$@"\\n' > "$4/bin/python" && chmod +x "$4/bin/python"
else
    grep -q langchain "$7" && grep -q '^langchain==' "$9"
fi
"""


def test_nbgrader_gives_our_marks(tmp_path):
    solved = slugs()[::2]
    nbgrader_course(tmp_path, {"ann": answered(solved), "bob": answered([])})(
        "autograde", "hw", "--student", "ann"
    )
    ours = grade(tmp_path / "submitted", tmp_path / "results")["ann"]
    wanted = {slug: float(slug in solved) for slug in slugs()}
    assert nbgrader_marks(tmp_path, "ann") == {slug: float(ours[slug]) for slug in slugs()} == wanted


@pytest.mark.skipif(sys.platform == "win32", reason="Gradescope's scripts are for bash")
def test_the_gradescope_zip_grades_a_submission(tmp_path):
    write_folder(tmp_path, {"prices.ipynb": own_notebook(), "bin/uv": UV.encode()})
    (tmp_path / "bin" / "uv").chmod(0o755)
    assert (
        toolcourse("assign", "01", "prices.ipynb", "--out", "hw", "--gradescope", cwd=tmp_path).returncode
        == 0
    )
    (tmp_path / "prices.ipynb").unlink()
    root = tmp_path / "auto grader"
    with zipfile.ZipFile(tmp_path / "hw-gradescope.zip") as archive:
        archive.extractall(root / "source")
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
    shutil.copy(root / "source" / "run_autograder", root)
    path = os.pathsep.join([str(tmp_path / "bin"), os.environ["PATH"]])
    environment = os.environ | {"AUTOGRADER_ROOT": str(root), "PATH": path, "TESTS_PYTHON": sys.executable}

    def results_after(script):
        subprocess.run(["bash", script], cwd=root, env=environment, check=True)
        return json.loads((root / "results" / "results.json").read_bytes())

    subprocess.run(["bash", "source/setup.sh"], cwd=root, env=environment, check=True)
    write_folder(root / "submission", {"a.ipynb": b""})
    unreadable = results_after("run_autograder")
    assert unreadable["score"] == 0
    assert "a.ipynb is empty" in unreadable["output"]

    write_folder(root / "submission", {"a.ipynb": answered(slugs()[:1]), "b.ipynb": own_notebook()})
    tests = {test["name"]: test for test in results_after("run_autograder")["tests"]}
    wanted = dict.fromkeys(slugs(), 0) | {slugs()[0]: 1, "scale": 2, "colour": 1.5}
    assert {name: test["score"] for name, test in tests.items()} == wanted
    assert tests["scale"]["visibility"] == "after_published"
