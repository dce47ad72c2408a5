"""Tests and nbval run on the practice model and on this Python, whatever the machine's settings say."""

import os

import pytest

from toolcourse.authoring.execution import practice_environment
from toolcourse.authoring.refresh import VARYING


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    environment = practice_environment()
    os.environ.clear()
    os.environ.update(environment)
    config.option.nbval_current_env = True
    config.option.nbval_sanitize_with = str(VARYING)
