"""Advice on what the model is told. It stays quiet where a name explains itself."""

import inspect
import re
from collections.abc import Iterator
from functools import cache
from typing import Annotated, Any, get_args, get_origin

import snowballstemmer  # type: ignore[import-untyped]
from pydantic.fields import FieldInfo

from toolcourse.linter.anatomy import Anatomy
from toolcourse.linter.findings import Fault
from toolcourse.linter.hints import json_types, models_within, parts, properties, subschemas

# Words that say nothing about which tool or value is meant.
_FILLER = frozenset(
    re.findall(
        r"\w+",
        """a an the this that it its is are be of for to in on at by with from and or as about some any all when
        you your my me can will use uses used using useful need needed given provided specified up out various
        tool tools function func fn helper wrapper util utility method do does doing run runs execute executes
        perform performs call calls handle handles process processes manage manages help helps work works
        get gets fetch fetches retrieve retrieves return returns give gives find finds look looks lookup search
        searches data info information detail details stuff thing things something anything everything input
        inputs output result results value values arg args argument param params parameter payload obj
        general generic misc task tasks operation operations action request requests todo tbd fixme description
        docstring here foo bar baz""",
    )
)
_VAGUE_ARGUMENT = re.compile(
    r"(?i)_*(arg|args|param|params|data|input|inp|val|value|obj|payload|info|thing|stuff|foo|tmp|opt|flag)\d*"
)
_NOT_THE_AUTHORS = ("Takes {", "RunnableLambda(", "partial(func,", "Create a new function with partial")
_SECTION = re.compile(
    r"(?im)^\s*(?:(?:args|arguments|parameters|params):?\s*$|(?:args|arguments):|[:@]param )"
)
_TYPE_KEYS = {"type", "enum", "const", "anyOf", "oneOf", "allOf", "$ref", "properties"}


def words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())


@cache
def _stem(word: str) -> str:
    return str(snowballstemmer.stemmer("english").stemWord(word))


def telling_words(text: str) -> list[str]:
    return [_stem(word) for word in words(text) if word not in _FILLER]


def wording_faults(tool: Anatomy) -> Iterator[Fault]:
    yield from _description(tool)
    yield from _arguments(tool)
    yield from _docstring(tool)
    yield from _unsent_notes(tool)


def _description(tool: Anatomy) -> Iterator[Fault]:
    cure = "Say what the tool does, when to use it and what comes back."
    summary = _SECTION.split(tool.description)[0]
    # Chinese, Japanese and Thai put no spaces between words.
    is_short = len(words(summary)) < 3 and len(summary.encode()) < 18 + 12 * summary.isascii()
    if not tool.description or tool.description.startswith(_NOT_THE_AUTHORS):
        yield "missing-description", f"The model has only the name to go by. Write a docstring. {cure}"
    elif is_short or not telling_words(summary):
        said = " ".join(summary.split())[:80]
        yield "vague-description", f'"{said}" does not tell the model when to choose this tool. {cure}'
    if not any(len(word) > 1 and not word.isdigit() for word in telling_words(tool.name)) and (
        not {"search", "fetch", "lookup"} & set(words(tool.name))
    ):
        yield (
            "vague-name",
            (
                "The name does not say what the tool acts on, and the model chooses by name as well as by "
                "description. Use a verb and a noun, such as `cancel_order`."
            ),
        )


def _is_shapeless(schema: dict[str, Any]) -> bool:
    if schema.get("type") == "array":
        return schema.get("items") == {}
    says_more = schema.keys() & {"properties", "patternProperties", "propertyNames"}
    is_open = schema.get("additionalProperties", True) in (True, {})
    return schema.get("type") == "object" and is_open and not says_more


def _arguments(tool: Anatomy) -> Iterator[Fault]:
    if "__arg1" in tool.arguments:
        yield (
            "undescribed-argument",
            (
                "`Tool` calls its one argument `__arg1`, which tells the model nothing. "
                "Use @tool or StructuredTool.from_function, which send the parameter's own name."
            ),
        )
        return
    bodies = [name for body in tool.bodies for name in body.parameters if name not in body.named]
    explained = {"self", "cls", *bodies, *(n for n in tool.arguments if n.startswith("v__"))}
    explained |= {body.config_name or "config" for body in tool.bodies}
    untyped, undescribed, shapeless = [], [], []
    for path, schema in subschemas(tool.schema):
        if re.split(r"[.\[]", path)[0] in explained:
            continue  # Other rules say what is wrong with these.
        if path and _is_shapeless(schema):
            shapeless.append(path)
        for name, inner in properties(schema).items():
            full = f"{path}.{name}" if path else name
            if full in explained:
                continue
            if not inner.keys() & _TYPE_KEYS:
                # LangChain cuts a recursive model short with an empty schema.
                untyped += [full] if inner or not path else []
            elif _is_cryptic(name, inner) and not _is_mentioned(name, tool.description):
                undescribed.append(full)
    if untyped:
        yield (
            "untyped-argument",
            (
                f'With no type for {_listed(untyped)}, the model may send "2" for 2 and nothing converts it. '
                "Add a type hint."
            ),
        )
    if undescribed:
        yield (
            "undescribed-argument",
            (
                f"The model must guess what goes in {_listed(undescribed)}. "
                'Use a fuller name, or describe it: Annotated[its type, "..."].'
            ),
        )
    if shapeless:
        yield (
            "shapeless-argument",
            (
                f"The schema does not say what goes inside {_listed(shapeless)}, so the model must guess. "
                "Use a Pydantic model, separate arguments, or an item type such as list[str]."
            ),
        )


def _is_mentioned(name: str, description: str) -> bool:
    return name not in ("a", "i") and bool(re.search(rf"(?<![\w']){re.escape(name)}\b", description))


def _is_cryptic(name: str, schema: dict[str, Any]) -> bool:
    if any(inner.keys() & {"description", "enum", "const", "properties"} for _, inner in subschemas(schema)):
        return False
    if json_types(schema) <= {"integer", "number"}:  # The `a`, `b` and `value` of arithmetic are clear.
        return name != "value" and bool(_VAGUE_ARGUMENT.fullmatch(name))
    if name in ("value", "data") and json_types(schema) == {"array"}:
        return False
    return bool(_VAGUE_ARGUMENT.fullmatch(name) or re.fullmatch(r"[a-zA-Z]\d*", name))


def _listed(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in dict.fromkeys(names))


def _docstring(tool: Anatomy) -> Iterator[Fault]:
    written = (inspect.getdoc(tool.bodies[0].inner) or "") if tool.bodies else tool.description
    for text in (tool.description, written):
        section = _SECTION.search(text)
        bare = [
            name
            for name, schema in tool.arguments.items()
            if section
            and not schema.get("description")
            and re.search(rf"(?<!\w){re.escape(name)}`?\s*(\(.*\))?\s*[:–-]", text[section.start() :])
        ]
        if bare:
            fate = "stays in the tool's description as plain text"
            yield (
                "unparsed-docstring" if text is tool.description else "unsent-text",
                (
                    f"What the docstring says of {_listed(bare)} "
                    f"{fate if text is tool.description else 'never reaches the model'}, and the schema describes "
                    "nothing. Use parse_docstring=True with a Google-style `Args:` section, or, with an "
                    "args_schema, Field(description=...)."
                ),
            )
            break
    # parse_docstring keeps only what stands before the first section.
    opening = " ".join(re.split(r"\n\n(?=Args:|Returns:|Example:)", written)[0].split())
    dropped = re.findall(r"(?m)^(Returns|Examples?|Notes?|Warning):", written)
    if dropped and opening == " ".join(tool.description.split()) and f"{dropped[0]}:" not in opening:
        yield (
            "unsent-text",
            (
                f"parse_docstring=True drops the `{dropped[0]}:` section, so the model never reads it. "
                "Move what the model needs into the opening paragraph."
            ),
        )


def _notes(hint: Any) -> list[str]:
    metadata = [m for part in parts(hint) if get_origin(part) is Annotated for m in get_args(part)[1:]]
    return [note for m in metadata if isinstance(note := getattr(m, "description", m), str)]


def _unsent_notes(tool: Anatomy) -> Iterator[Fault]:
    described = {path for path, inner in subschemas(tool.schema) if inner.get("description")}
    described_names = {path.removesuffix("[]").rpartition(".")[2] for path in described}
    lost, examples = [], []
    for body in tool.bodies:
        for name, parameter in body.named.items():
            default = parameter.default if isinstance(parameter.default, FieldInfo) else None
            wrote = _notes(parameter.annotation) or (default and default.description)
            if wrote and name in tool.arguments and name not in described_names:
                lost.append(name)
            marks = [default, *get_args(parameter.annotation)[1:]]
            examples += [name for mark in marks if isinstance(mark, FieldInfo) and _has_examples(mark)]
    for model in models_within(tool.model):
        for name, field in getattr(model, "model_fields", {}).items():
            offered = model is not tool.model or name in tool.arguments
            if (
                offered
                and _notes(field.rebuild_annotation())
                and (field.alias or name) not in described_names
            ):
                lost.append(name)
            if model is tool.model and _has_examples(field):
                examples.append(name)
    if lost:
        yield (
            "unsent-text",
            (
                f"The note on {_listed(lost)} never reaches the model. In a Pydantic model, write "
                "Field(description=...); in a function with no args_schema, put Annotated outermost."
            ),
        )
    sent_keys = {"examples", "example"}
    if examples := [n for n in examples if n in tool.arguments and not tool.arguments[n].keys() & sent_keys]:
        yield (
            "unsent-text",
            (
                f"LangChain drops the examples or json_schema_extra of {_listed(examples)}, so the model never "
                "sees them. Put them in the field's description."
            ),
        )


def _has_examples(field: FieldInfo) -> bool:
    return bool(field.examples or field.json_schema_extra)
