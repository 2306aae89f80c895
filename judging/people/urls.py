from django.urls import include, path

from judging.people import account_pages, api, pages, token_pages
from judging.web.prefixes import STUDY, STUDY_API

study_pages = [
    path("people/", pages.member_list, name="people"),
    path("people/links/<int:moment>/", pages.new_links, name="new_links"),
    path("people/<slug:handle>/", pages.person, name="person"),
]

study_routes = [
    path("members/", api.Members.as_view(), name="api_members"),
    path("members/<slug:id>/", api.OneMember.as_view(), name="api_member"),
    path("members/<slug:id>/link/", api.MemberLink.as_view(), name="api_link"),
]

urlpatterns = [
    path("invite/<str:token>/", account_pages.invitation, name="invitation"),
    path("setup/<str:token>/", account_pages.setup, name="setup"),
    path("sign-in/", account_pages.SignIn.as_view(), name="sign_in"),
    path("sign-out/", account_pages.sign_out, name="sign_out"),
    path("account/", account_pages.account, name="account"),
    path("reset/<uidb64>/<token>/", account_pages.ResetPassword.as_view(), name="reset_password"),
    path("account/tokens/", token_pages.tokens, name="tokens"),
    path("account/tokens/new/<int:moment>/", token_pages.new_token, name="new_token"),
    path("account/tokens/<int:number>/revoke/", token_pages.revoke, name="revoke_token"),
    path(STUDY, include(study_pages)),
    path(STUDY_API, include(study_routes)),
]
