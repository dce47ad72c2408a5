"""Tests and nbval run on the practice model and on this Python, whatever the machine's settings say."""

import os
from tempfile import TemporaryDirectory

import pytest

from toolcourse.authoring.execution import practice_environment
from toolcourse.authoring.refresh import VARYING


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    environment = practice_environment()
    os.environ.clear()
    os.environ.update(environment)
    # nbval kills its kernels, which then cannot remove their temporary files.
    folder = TemporaryDirectory(ignore_cleanup_errors=True)
    config.add_cleanup(folder.cleanup)
    os.environ["TMPDIR"] = folder.name
    config.option.nbval_current_env = True
    config.option.nbval_sanitize_with = str(VARYING)
