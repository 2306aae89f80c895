"""Django's database sessions, with a quicker read."""

from django.contrib.sessions.backends import db
from django.contrib.sessions.base_session import AbstractBaseSession
from django.utils import timezone

from judging.db.bulk import as_time
from judging.db.rows import find


class SessionStore(db.SessionStore):
    def _get_session_from_db(self) -> AbstractBaseSession | None:
        session = find(
            self.model,
            "session_key = %s AND expire_date > %s",
            [self.session_key, as_time(timezone.now())],
        )
        if session is None:
            self._session_key = None
        return session
