"""The log's format."""

import copy
import logging
import re

from django.core.exceptions import PermissionDenied

from judging.db.outages import outage

# The secret part of a link, also as the `next` of another address, and anything else that looks
# like a token.
SECRETS = re.compile(
    r"((?:/|%2F)(?:invite|join|setup|reset)(?:/|%2F))[^\s\"']+|[0-9a-f]{48,}", re.IGNORECASE
)


class Formatter(logging.Formatter):
    """Leaves out tokens, and gives an outage or a refusal one line instead of a traceback."""

    def format(self, record: logging.LogRecord) -> str:
        if record.exc_info and (found := outage(record.exc_info[1])):
            record = copy.copy(record)
            record.msg, record.args = f"{record.getMessage()}: {found}", None
            record.exc_info = record.exc_text = None
        elif record.exc_info and isinstance(record.exc_info[1], PermissionDenied):
            record = copy.copy(record)
            record.exc_info = record.exc_text = None
        return SECRETS.sub(lambda match: f"{match[1] or ''}[hidden]", super().format(record))
