"""The starts of the addresses that subjects add their own to."""

STUDY = "studies/<slug:slug>/"
API = "api/v1/"
STUDY_API = API + STUDY
