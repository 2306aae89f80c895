"""Messages for the next page, in a cookie that no other installation on the host overwrites."""

from django.conf import settings
from django.contrib.messages.storage.cookie import CookieStorage
from django.contrib.messages.storage.fallback import FallbackStorage
from django.contrib.messages.storage.session import SessionStorage


class OwnCookieStorage(CookieStorage):
    cookie_name = settings.SESSION_COOKIE_NAME.replace("session", "messages")


class MessageStorage(FallbackStorage):
    storage_classes = (OwnCookieStorage, SessionStorage)
