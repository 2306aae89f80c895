"""Signing a request in by its API token, and telling a judging page that its access has ended."""

from django.db.models import Q
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import APIException, AuthenticationFailed
from rest_framework.request import Request

from judging.models import Account, Member
from judging.people.api_tokens import use_token


class AccessEnded(APIException):
    status_code = 410
    default_detail = "Your access to this study has ended."


def _tell_if_shut_out(request: Request) -> None:
    """A judging page names its assessor, who must not be sent back to a link that is dead."""
    handle = request.headers.get("Tagpool-Assessor", "")
    if handle.isalnum() and request._request.user.is_anonymous:
        shut_out = Member.objects.filter(Q(removed=True) | Q(link_revoked=True), account=None)
        if shut_out.filter(handle=handle).exists():
            raise AccessEnded


class TokenAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Account, None] | None:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        # Other schemes may be meant for a proxy in front.
        if scheme.lower() != "bearer":
            _tell_if_shut_out(request)
            return None
        if account := use_token(token=token.strip()):
            return account, None
        raise AuthenticationFailed(
            "This API token is incomplete or revoked. Make a new one on the API tokens page."
        )

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"
