"""The error for trouble that the user can mend."""


class CourseError(Exception):
    """Its message names the cause and the next step, so it is shown without a traceback."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of the stack."""
        return [f"{type(self).__name__}: {self}"]
