"""Read the project's own cases, in cases/, into the scorer's form.

After a title, a file has blocks. A block has tools (`T signature # description`), then cases
(`kind question => calls`, or `-` for no call). `KINDS` has the letters.
"""

import inspect
import typing
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from langchain_core.tools import tool
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import Field

Case = dict[str, Any]
KINDS = {"d": "direct", "p": "paraphrase", "m": "parallel", "n": "none", "t": "typed", "l": "lacking"}
KINDS |= {"s": "simple", "c": "multiple", "i": "irrelevance"}


def _caller(function: Callable[..., Any]) -> Callable[..., Case]:
    """Called like the tool, it gives the expected call. A tuple holds several acceptable values."""
    signature = inspect.signature(function)

    def call(*args: Any, **kwargs: Any) -> Case:
        given = signature.bind_partial(*args, **kwargs).arguments
        wanted = {name: given.get(name, (p.default, "")) for name, p in signature.parameters.items()}
        options = {name: list(v) if isinstance(v, tuple) else [v] for name, v in wanted.items()}
        return {"name": function.__name__, "args": options}

    return call


def own_cases(pattern: str) -> list[Case]:
    files = sorted(Path(__file__).with_name("cases").glob(f"{pattern}.txt"))
    return [case for file in files for case in _read(file)]


def _read(file: Path) -> Iterator[Case]:
    blocks = file.read_text(encoding="utf-8").strip().split("\n\n")
    for number, block in enumerate(blocks[1:]):
        tools, callers = [], {}
        for index, line in enumerate(block.splitlines()):
            if line.startswith("T "):
                head, description = line[2:].split(" # ")
                name, scope = head.split("(")[0], vars(typing) | {"Field": Field}
                exec(f"def {head}: {description!r}", scope)
                tools.append(convert_to_openai_tool(tool(scope[name])))
                callers[name] = _caller(scope[name])
            else:
                question, calls = line[2:].split(" => ")
                expected = eval(f"[{calls.strip('-')}]", dict(callers))
                case = {"id": f"{file.stem}{number}-{index}", "kind": KINDS[line[0]], "tools": tools}
                yield case | {"question": question, "expected": expected}
