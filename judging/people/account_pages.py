"""Coming in: invitation links, the first admin, signing in, and passwords."""

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm
from django.contrib.auth.views import LoginView, LogoutView, PasswordResetConfirmView
from django.core.exceptions import NON_FIELD_ERRORS, PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.views.decorators.cache import never_cache

from judging.models import Account, Role
from judging.people import accounts
from judging.people.access import account_of
from judging.people.forms import NewPasswordForm
from judging.server.throttling import THROTTLED
from judging.web.errors import error_page
from judging.web.pages import refusal_shown
from scoring.errors import InputError


@login_not_required
@never_cache
def setup(request: HttpRequest, token: str) -> HttpResponse:
    try:
        accounts.check_setup_token(token)
    except InputError as error:
        return error_page(404, "This link does not work", str(error))
    form = NewPasswordForm(request.POST or None)
    if form.is_valid():
        with refusal_shown(form):
            login(request, accounts.create_first_admin(token=token, **form.cleaned_data))
            return redirect("home")
    return render(request, "judging/people/setup.html", {"form": form})


def account(request: HttpRequest) -> HttpResponse:
    me = account_of(request.user)
    form: NewPasswordForm | PasswordChangeForm
    if has_password := me.has_usable_password():
        form = PasswordChangeForm(me, request.POST or None)
        form.fields["old_password"].widget.attrs.pop("autofocus")
        form.fields["new_password1"].help_text = "At least 10 characters."
    elif accounts.may_set_password(me):
        form = NewPasswordForm(request.POST or None)
    else:
        raise PermissionDenied("Assessors need no password: your link signs you in, on any device.")
    if form.is_valid():
        with refusal_shown(form):
            if isinstance(form, PasswordChangeForm):
                form.save()
            else:
                accounts.set_first_password(account=me, **form.cleaned_data)
            update_session_auth_hash(request, me)
            messages.success(request, f"Password saved. Sign in with it as {me.username}.")
            return redirect("home")
    return render(
        request, "judging/people/account.html", {"form": form, "has_password": has_password}
    )


class ResetPassword(PasswordResetConfirmView):
    template_name = "judging/people/reset.html"
    post_reset_login = True
    success_url = reverse_lazy("home")


class SignIn(LoginView):
    template_name = "judging/people/sign_in.html"

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_invalid(form)
        if form.has_error(NON_FIELD_ERRORS, THROTTLED):
            response.status_code = 429
        return response


# Whoever is signed out already would otherwise be asked to sign in, in order to sign out.
sign_out = login_not_required(LogoutView.as_view())


@login_not_required
@never_cache
def invitation(request: HttpRequest, token: str) -> HttpResponse:
    user = request.user
    own = user if isinstance(user, Account) else None
    try:
        if request.method == "POST":
            member = accounts.accept_invitation(
                token=token, account=own if "add" in request.POST else None
            )
            # Signing in anew would outdate the forms in this browser's other tabs.
            if member.account != own:
                login(request, member.account)
            return redirect("judge" if member.role == Role.ASSESSOR else "study", member.study.slug)
        member = accounts.invited_member(token)
    except InputError as error:
        return error_page(
            404, "This link does not work", f"{error} The study’s admin can send you a new one."
        )
    context = {
        "invited": member,
        "may_add": own and accounts.may_join(member, own),
        "switching": user.is_authenticated and user != member.account,
    }
    return render(request, "judging/people/invitation.html", context)
