"""Pictures of tools, conversations and replies."""

import sys


def show(subject: object, /) -> None:
    """Draw a tool or a list of tools, a model's reply, a list of messages, or an agent's result."""
    from toolcourse.display.subjects import draw

    picture = draw(subject)
    ipython = sys.modules.get("IPython")
    if ipython and ipython.get_ipython():
        ipython.display.display({"text/html": picture.html, "text/plain": picture.text}, raw=True)
    else:
        encoding = getattr(sys.stdout, "encoding", None) or "utf-8"  # A Windows pipe has no arrows.
        print(picture.text.encode(encoding, "replace").decode(encoding))
