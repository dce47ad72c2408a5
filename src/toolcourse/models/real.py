"""A real provider's model, built from the settings and guarded."""

import os
import re
from typing import Any
from unittest.mock import patch

from langchain.chat_models import init_chat_model
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.exceptions import ModelAuthenticationError, ModelConnectionError, ModelTimeoutError
from langchain_core.language_models import BaseChatModel
from langchain_core.rate_limiters import BaseRateLimiter

from toolcourse import settings
from toolcourse.errors import CourseError
from toolcourse.loopback import exempt_loopback_from_proxies
from toolcourse.models.holds import HOLDS

TIMEOUT_SECONDS = 120  # a local model on a laptop can need a minute
_KEY_NAMES = {"openai": "OPENAI_API_KEY", "anthropic": "ANTHROPIC_API_KEY"}
_COMPATIBLE = "For Ollama or llama.cpp, use openai:NAME and set TOOLCOURSE_BASE_URL."


def real_model(choice: settings.ModelChoice) -> BaseChatModel:
    options: dict[str, Any] = {"timeout": TIMEOUT_SECONDS, "max_retries": 1}
    if base_url := choice.variables.get("TOOLCOURSE_BASE_URL"):
        if not base_url.lower().startswith(("http://", "https://")):
            raise CourseError("TOOLCOURSE_BASE_URL must start with http:// or https://.")
        exempt_loopback_from_proxies()
        options["base_url"] = base_url
    if key_name := _KEY_NAMES.get(choice.provider):
        options["api_key"] = _key(
            key_name, choice.variables.get(key_name) or ("not-needed" if base_url else "")
        )
    try:
        # Other providers' packages look for their keys in the environment.
        with patch.dict(os.environ, {**choice.variables, **os.environ, **_keys(choice)}):
            model: BaseChatModel = init_chat_model(choice.name, model_provider=choice.provider, **options)
    except ImportError as error:
        raise CourseError(f"{error}. {_COMPATIBLE}") from None
    except ValueError as error:
        if "Unsupported provider" not in str(error):
            raise CourseError(_without_keys(str(error), choice)) from None
        raise CourseError(
            f"TOOLCOURSE_MODEL names an unknown provider. Start it with openai: or anthropic:. {_COMPATIBLE}"
        ) from None
    model.rate_limiter, model.callbacks = _Gate(choice), [_ErrorEditor(choice)]
    return model


def _key(name: str, key: str) -> str:
    if not key:
        raise CourseError(
            f"{name} is missing: add it to .env, or remove TOOLCOURSE_MODEL to use the practice model."
        )
    if not re.fullmatch(r"[!-~]+", key.strip()):  # an HTTP library would quote it in its complaint
        raise CourseError(f"{name} has a space or an unusual character in it. Copy it again.")
    return key.strip()


def _keys(choice: settings.ModelChoice) -> dict[str, str]:
    return {name: key for name, key in choice.variables.items() if name.endswith("_API_KEY")}


def _without_keys(value: Any, choice: settings.ModelChoice) -> Any:
    if isinstance(value, dict):
        return {name: _without_keys(item, choice) for name, item in value.items()}
    if isinstance(value, str):
        for name, key in _keys(choice).items():
            value = value.replace(key.strip(), f"[{name}]") if len(key) > 5 else value
    return value


class _Gate(BaseRateLimiter):
    """LangChain asks a rate limiter before each request, whatever the provider."""

    def __init__(self, choice: settings.ModelChoice) -> None:
        self._folder = choice.folder

    def acquire(self, *, blocking: bool = True) -> bool:
        if HOLDS:
            raise CourseError("A check never calls a real model. Use the model that your function is given.")
        if settings.model_choice(self._folder).is_practice:
            raise CourseError(
                "The settings no longer choose a real model. Run the cell with chat_model() again."
            )
        return True

    async def aacquire(self, *, blocking: bool = True) -> bool:
        return self.acquire()


class _ErrorEditor(BaseCallbackHandler):
    """Edits an error in place, so that it keeps the provider's own type."""

    run_inline = True

    def __init__(self, choice: settings.ModelChoice) -> None:
        self._choice = choice

    def on_llm_error(self, error: BaseException, **kwargs: Any) -> None:
        link: BaseException | None = error
        while link:  # a provider may quote the key back
            link.args = tuple(_without_keys(part, self._choice) for part in link.args)
            for name in vars(link).keys() & {"message", "body"}:
                setattr(link, name, _without_keys(getattr(link, name), self._choice))
            link = link.__cause__ or link.__context__
        if sentence := self._next_step(error):
            error.args = (sentence,)
            vars(error)["_render_traceback_"] = lambda: [f"{type(error).__name__}: {sentence}"]

    def _next_step(self, error: BaseException) -> str:
        if isinstance(error, ModelTimeoutError):
            return f"The model gave no reply in {TIMEOUT_SECONDS} seconds: try again, or choose a faster one."
        if isinstance(error, ModelAuthenticationError):
            return "The provider refused the key: copy it into .env again, whole, and run chat_model() again."
        if not isinstance(error, ModelConnectionError):
            return ""
        if "TOOLCOURSE_BASE_URL" in self._choice.variables:
            return "Cannot reach the server at TOOLCOURSE_BASE_URL: start it, or mend the address in .env."
        return f"Cannot reach {self._choice.provider}: check your network and any proxy."
