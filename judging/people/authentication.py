"""Signing a request in by its API token."""

from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from judging.models import Account
from judging.people.api_tokens import use_token


class TokenAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Account, None] | None:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        # Other schemes may be meant for a proxy in front.
        if scheme.lower() != "bearer":
            return None
        if account := use_token(token=token.strip()):
            return account, None
        raise AuthenticationFailed(
            "This API token is incomplete or revoked. Make a new one on the API tokens page."
        )

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"
