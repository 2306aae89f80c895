from django.contrib.auth.views import LogoutView
from django.urls import path

from judging.people import account_pages as accounts
from judging.people import account_pages as invitations
from judging.people import account_pages as sign_in
from judging.studies import pages as home

urlpatterns = [
    path("", home.home, name="home"),
    path("new-study/", home.new_study, name="new_study"),
    path("invite/<str:token>/", invitations.invitation, name="invitation"),
    path("setup/<str:token>/", accounts.setup, name="setup"),
    path("sign-in/", sign_in.SignIn.as_view(), name="sign_in"),
    path("sign-out/", LogoutView.as_view(), name="sign_out"),
    path("account/", accounts.account, name="account"),
    path("reset/<uidb64>/<token>/", accounts.ResetPassword.as_view(), name="reset_password"),
]
