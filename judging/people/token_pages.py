"""Making and revoking one's API tokens."""

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from judging.models import Account
from judging.people import api_tokens
from judging.people.access import account_of
from judging.web.links import absolute_url
from judging.web.pages import paged, refusal_shown


class TokenForm(forms.Form):
    label = forms.CharField(
        max_length=100, help_text="Where it will be used, so that you know which one to revoke."
    )


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def tokens(request: HttpRequest) -> HttpResponse:
    account, made = _owner(request), None
    form = TokenForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusal_shown(form):
            # No redirect: the token would have to wait in the session or a cookie.
            made = api_tokens.create_token(account=account, label=form.cleaned_data["label"])
    context = {
        "form": form,
        "made": made,
        "page": paged(request, account.tokens.order_by("-pk")),
        "example_url": absolute_url(reverse("api_studies"), request),
    }
    return render(request, "judging/people/tokens.html", context)


@require_POST
def revoke(request: HttpRequest, number: int) -> HttpResponse:
    token = get_object_or_404(_owner(request).tokens, pk=number)
    api_tokens.revoke_token(token=token)
    messages.success(request, f"The token “{token.label}” no longer works.")
    return redirect("tokens")


def _owner(request: HttpRequest) -> Account:
    account = account_of(request.user)
    if not api_tokens.may_have_tokens(account) and not account.tokens.exists():
        raise PermissionDenied("API tokens are for admins and researchers.")
    return account
