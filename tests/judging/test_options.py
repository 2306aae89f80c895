"""The command, the form and the API take and refuse the same values."""

import pytest
from django.core.management import CommandError
from django.urls import reverse

from judging.jobs.operations import operations
from judging.models import Job
from scoring.errors import InputError
from tests.cast import command, signed_in

pytestmark = pytest.mark.django_db

#: What each form sends when nothing is changed, as far as it has to be sent.
UNTOUCHED = {
    "recommend": {"strategies": ["vote", "sum", "vote+", "sum+"]},
    "tune": {
        "strategies": ["vote", "sum", "vote+", "sum+"],
        "measures": "MRR, P@5",
        "prefix": "tuned-",
    },
    "sample": {"size": 331},
}


def by_command(name, flags):
    study = ["--study", "shore", "--replace"] if name == "sample" else ["shore"]
    try:
        command(name, *study, *flags.split())
    except (InputError, CommandError):
        return False
    return True


def queued(answer, status):
    """The options with which the job will run, or None if it was refused."""
    if answer.status_code != status:
        return None
    job = Job.objects.latest("pk")
    return operations()[job.kind].options.of(job.options)


@pytest.mark.parametrize(
    ("name", "flags", "form", "body", "taken"),
    [
        ("sample", "--seed=-1", {"seed": -1}, {"seed": -1}, True),
        ("sample", "--topic coast", {"topics": "coast\r\n"}, {"topics": ["coast"]}, True),
        ("sample", "--hold-out 0.5", {"hold_out": 50}, {"hold_out": 0.5}, True),
        ("sample", "--hold-out 1", {"hold_out": 100}, {"hold_out": 1}, False),
        ("sample", "--size 0", {"size": 0}, {"size": 0}, False),
        ("sample", "-n 2 --train 3", {"size": 2, "train": 3}, {"size": 2, "train": 3}, False),
        (
            "tune",
            "--seed=-1 --m 1-2 --kd 0 --ks 0",
            {"seed": -1, "m": "1-2", "kd": "0", "ks": "0"},
            {"seed": -1, "m": [1, 2], "kd": [0], "ks": [0]},
            True,
        ),
        ("tune", "--hide 0", {"hide": 0}, {"hide": 0}, False),
        ("tune", "--measure MAPLE", {"measures": "MAPLE"}, {"measures": ["MAPLE"]}, False),
        ("recommend", "--kr 0.5", {"kr": 0.5}, {"kr": 0.5}, True),
        ("recommend", "--kr nan", {"kr": "nan"}, {"kr": "nan"}, False),
        ("recommend", "--m 1.5", {"m": 1.5}, {"m": 1.5}, False),
        ("recommend", "--prefix " + "x" * 97, {"prefix": "x" * 97}, {"prefix": "x" * 97}, False),
    ],
)
def test_every_way_in_agrees(study, admin, name, flags, form, body, taken):
    study.runs.all().delete()
    study.photos.update(split="train", tags=["beach", "sea", "sun"])
    client = signed_in(admin)
    from_page = queued(client.post(reverse(name, args=["shore"]), UNTOUCHED[name] | form), 302)
    route = reverse(f"api_{name}", args=["shore"])
    from_api = queued(client.post(route, body, content_type="application/json"), 202)
    assert by_command(name, flags) == (from_api is not None) == taken
    assert as_plain(from_page) == as_plain(from_api)


def as_plain(options):
    """Without the difference between an empty text and none."""
    return options and {name: value or None for name, value in vars(options).items()}


@pytest.mark.parametrize(("number", "taken"), [(500, True), (501, False)])
def test_every_way_in_invites_at_most_500(study, admin, number, taken):
    def names(way):
        return [f"{way}-{n}" for n in range(number)]

    client = signed_in(admin)
    client.post(reverse("people", args=["shore"]), {"names": "\n".join(names("page"))})
    route = reverse("api_members", args=["shore"])
    client.post(route, {"names": names("api")}, content_type="application/json")
    assert by_command("invite", " ".join(names("command"))) == taken
    assert study.members.filter(role="assessor").count() == (1500 if taken else 0)


def test_a_wrong_value_is_named_as_its_user_knows_it(study, admin):
    with pytest.raises(InputError, match=r"^--hold-out cannot be 50\. Give a share below 1"):
        command("sample", "--study", "shore", "--hold-out", "50")
    with pytest.raises(InputError, match=r"^--overlap-share cannot be 0\."):
        command("create_study", "new", "--overlap-share", "0")
    names = "\n".join(f"n{number}" for number in range(501))
    page = signed_in(admin).post(reverse("people", args=["shore"]), {"names": names})
    assert page.context["form"].errors == {"names": ["This has 501 items. Give at most 500."]}
    assert page.text.count("One on each line") == 1


def test_a_blank_optional_text_is_not_given(study, admin):
    assert command("report", "shore", "--baseline", "") == command("report", "shore")
    answer = signed_in(admin).get(reverse("api_report", args=["shore"]), {"baseline": ""})
    assert answer.status_code == 200
