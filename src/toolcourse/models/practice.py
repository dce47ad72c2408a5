"""The providers' real clients, wired to the practice model inside this process."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from toolcourse.errors import CourseError
from toolcourse.settings import WIRE_FORMATS

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel
    from langchain_core.messages import AIMessage

    from toolcourse.practice.provider import Provider

_URL = "http://practice.invalid"  # a name that never resolves, so nothing can leave the machine


def practice_model(script: Iterable[Any] | None = None, *, wire: str = "chat") -> BaseChatModel:
    """The practice model, whatever the settings say.

    A script forces replies, one for each request; when it runs out, the model reads as usual.
    An entry is text, a call (`{"name": "add", "args": {"a": 1}}`), a list of calls, an `AIMessage`,
    `{"text": "...", "cut_off": True}` or `{"status": 429}`.
    `wire` is the provider's format: "chat", "responses" or "anthropic".
    """
    from toolcourse.practice.provider import Provider

    return connect(Provider(script), wire)


def connect(provider: Provider, wire: str = "chat") -> BaseChatModel:
    """LangChain's real client for that format, sending to `provider`."""
    if wire not in WIRE_FORMATS:
        raise CourseError(
            f"The practice model has no format {wire!r}. Use one of: {', '.join(WIRE_FORMATS)}."
        )
    if wire == "anthropic":
        from langchain_anthropic import ChatAnthropic

        return ChatAnthropic(model_name="practice", **_options(provider, "anthropic"))
    from langchain_openai import ChatOpenAI

    return ChatOpenAI(
        model="practice",
        use_responses_api=wire == "responses",
        stream_usage=True,
        **_options(provider, "openai"),
    )


def practice_options(provider: str = "openai") -> dict[str, Any]:
    """Keyword arguments that send your own client to the practice model, under any model name.

        init_chat_model("openai:any-name", **practice_options())
        ChatOpenAI(model="any-name", **practice_options())
        OpenAI(**practice_options())
        ChatAnthropic(model="any-name", **practice_options("anthropic"))

    LangChain's models then work both sync and async. Leave the options out to reach the real provider.
    """
    from toolcourse.practice.provider import Provider

    if provider not in ("openai", "anthropic"):
        raise CourseError(f'practice_options takes "openai" or "anthropic", not {provider!r}.')
    options = _options(Provider(), provider)
    return {_LangChainKeyword(name) if name in _SDK_STAND_INS else name: options[name] for name in options}


def reasons_for(reply: AIMessage) -> list[str]:
    """Why the practice model replied so. Empty for a reply from another model or process."""
    from toolcourse.practice.memory import REASONS, likeness

    keys: list[object] = [reply.id, reply.response_metadata.get("id")]
    if reply.response_metadata.get("model_name") == "practice" and (usage := reply.usage_metadata):
        call_ids = [call["id"] for call in reply.tool_calls] + [
            call["id"] for call in reply.invalid_tool_calls
        ]
        keys.append(likeness(str(reply.text), call_ids, usage["input_tokens"], usage["output_tokens"]))
    return list(next((REASONS[key] for key in keys if key in REASONS), []))


def _options(provider: Provider, client: str) -> dict[str, Any]:
    import httpx2

    transport = httpx2.MockTransport(provider.handle)
    options = {
        "api_key": "not-needed",
        "base_url": f"{_URL}/v1" if client == "openai" else _URL,
        "max_retries": 0,
        "http_client": httpx2.Client(transport=transport, trust_env=False),
        "http_async_client": httpx2.AsyncClient(transport=transport, trust_env=False),
        f"{client}_proxy": None,
    }
    # With no sockets to tune, ChatOpenAI has no cause to warn about the machine's proxy.
    return options | {"http_socket_options": ()} if client == "openai" else options


# `ChatOpenAI` needs keywords that `OpenAI` does not take. Each is paired with one that `OpenAI` only stores.
_SDK_STAND_INS = {
    "http_async_client": "webhook_secret",
    "openai_proxy": "websocket_base_url",
    "http_socket_options": "_strict_response_validation",
}


class _LangChainKeyword(str):
    """A keyword that also equals its stand-in, so that one dict suits both constructors."""

    __hash__ = str.__hash__

    def __eq__(self, other: object) -> bool:
        return other in (str(self), _SDK_STAND_INS[str(self)])
