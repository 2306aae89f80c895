"""Making and revoking one's API tokens."""

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from judging.models import Account
from judging.people import api_tokens
from judging.people.access import account_of
from judging.people.fresh_tokens import FreshTokens
from judging.web.links import absolute_url
from judging.web.pages import paged, posted_form, refusal_shown


class TokenForm(forms.Form):
    label = forms.CharField(
        max_length=100, help_text="Where it will be used, so that you know which one to revoke."
    )


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def tokens(request: HttpRequest) -> HttpResponse:
    account, form = _owner(request), posted_form(TokenForm, request)
    if form.is_valid():
        with refusal_shown(form):
            fresh = FreshTokens(request)
            secret = fresh.token_for(account.username)
            api_tokens.create_token(account=account, secret=secret, **form.cleaned_data)
            return redirect("new_token", fresh.moment)
    return _page(request, account, form=form)


@never_cache
@require_safe
def new_token(request: HttpRequest, moment: int) -> HttpResponse:
    account, fresh = _owner(request), FreshTokens(request, moment)
    for stored in account.tokens.values_list("token_hash", flat=True):
        if made := fresh.shown_again(account.username, stored, api_tokens.PREFIX):
            example_url = absolute_url(reverse("api_studies"), request)
            return _page(request, account, made=made, example_url=example_url)
    messages.warning(request, "That token can no longer be shown. If it is lost, make a new one.")
    return redirect("tokens")


def _page(request: HttpRequest, account: Account, **context: object) -> HttpResponse:
    page = paged(request, account.tokens.order_by("-pk"))
    return render(request, "judging/people/tokens.html", {"page": page, **context})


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
