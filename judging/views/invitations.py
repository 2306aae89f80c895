"""The page behind an invitation link."""

from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from judging.models import Account, Role
from judging.services.accounts import accept_invitation, invited_member
from judging.web.errors import error_page
from scoring.errors import InputError


@login_not_required
@never_cache
def invitation(request: HttpRequest, token: str) -> HttpResponse:
    user = request.user
    own = user if isinstance(user, Account) and user.has_usable_password() else None
    try:
        if request.method == "POST":
            member = accept_invitation(token=token, account=own if "add" in request.POST else None)
            login(request, member.account)
            return redirect("judge" if member.role == Role.ASSESSOR else "study", member.study.slug)
        member = invited_member(token)
    except InputError as error:
        return error_page(404, "This link does not work", f"{error} The study’s admin can send you a new one.")
    others = member.study.members.exclude(pk=member.pk)
    may_add = own and member.role != Role.ASSESSOR and not others.filter(account=own).exists()
    context = {
        "invited": member,
        "may_add": may_add,
        "switching": user.is_authenticated and user != member.account,
    }
    return render(request, "judging/accounts/invitation.html", context)
