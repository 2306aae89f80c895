"""Writing a command's results."""

from django.core.management.base import OutputWrapper


def write_result(output: OutputWrapper, text: str) -> None:
    """With no line end added, so that redirected output equals a download."""
    output.write(text, ending="")
