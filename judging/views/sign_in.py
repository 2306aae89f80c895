"""Signing in with a password."""

from django.contrib.auth.views import LoginView


class SignIn(LoginView):
    template_name = "judging/accounts/sign_in.html"
