import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse

from judging.jobs.running import run_job
from judging.models import Job, Ranking
from tests.cast import signed_in

CORPUS = (
    b"photo_id,owner,tags\nc1,owner1,beach <b>\nc2,owner1,beach <b>\n"
    b"c3,owner2,beach sand\nc4,owner3,beach sand\n"
)
TUNE = {
    "strategies": ["sum"],
    "measures": "mrr, P@5",
    "hide": 50,
    "seed": 0,
    "prefix": "tuned-",
    "m": "1-2",
}


def finished(client, response):
    """Run the job that a form has started, and return it with its page."""
    assert response.status_code == 302, response.context["form"].errors
    job = Job.objects.latest("pk")
    run_job.call(job.handle)
    job.refresh_from_db()
    return job, client.get(response.url).text


def start(member, page, **data):
    client = signed_in(member)
    return finished(client, client.post(reverse(page, args=["shore"]), data))


def confirm(member, job, *confirmed):
    client = signed_in(member)
    return finished(client, client.post(job.get_absolute_url(), {"confirmed": confirmed}))


@pytest.mark.parametrize(
    ("page", "for_researcher"), [("recommend", 200), ("tune", 200), ("sample", 403)]
)
@pytest.mark.parametrize("method", ["get", "post"])
def test_who_may_come_in(admin, researcher, assessor, outsider, page, for_researcher, method):
    clients = [*map(signed_in, (admin, researcher, assessor, outsider)), Client()]
    codes = [
        getattr(client, method)(reverse(page, args=["shore"])).status_code for client in clients
    ]
    assert codes == [200, for_researcher, 403, 404, 302]
    assert not Job.objects.exists()


def test_runs_from_an_uploaded_corpus_are_reviewed_then_stored(study, researcher):
    upload = SimpleUploadedFile("my corpus.csv", CORPUS)
    job, page = start(
        researcher, "recommend", strategies=["sum"], uploads=[upload], once_per_owner="on", m=5
    )
    assert job.state == "review"
    assert "sand · &lt;b&gt;" in page
    assert not study.runs.filter(system="sum").exists()
    assert confirm(researcher, job)[0].state == "done"
    assert study.runs.get(system="sum").provenance == {
        "strategy": "sum",
        "parameters": {"m": 5},
        "corpus": "my corpus.csv (4 tagged photos)",
        "once_per_owner": True,
    }

    job, _ = start(
        researcher, "recommend", strategies=["sum"], uploads=[SimpleUploadedFile("c.csv", CORPUS)]
    )
    assert confirm(researcher, job, "replace")[0].state == "done"
    assert Ranking.objects.get(run__system="sum", photo__key="p1").tags == ["<b>", "sand"]


def test_harrisons_two_lists_can_be_uploaded(study, researcher):
    lists = {"data_list.txt": b"a/1.jpg\na/2.jpg\n", "tag_list.txt": b"beach sea \nlove \n"}
    job, _ = start(
        researcher,
        "recommend",
        strategies=["vote"],
        uploads=[SimpleUploadedFile(*f) for f in lists.items()],
    )
    assert (
        job.summary["data"]["systems"]["vote"]["corpus"]
        == "data_list.txt and tag_list.txt (2 tagged photos)"
    )


def test_a_broken_corpus_fails_with_its_own_name(study, researcher):
    job, _ = start(
        researcher,
        "recommend",
        strategies=["sum"],
        uploads=[SimpleUploadedFile("c.csv", b"a,b\n1,2\n")],
    )
    assert job.state == "failed"
    assert job.error.startswith("c.csv")


def test_sample_then_tune(study, admin):
    client = signed_in(admin)
    assert "No photo is in the train split" in client.get(reverse("tune", args=["shore"])).text
    upload = SimpleUploadedFile("photos.csv", CORPUS)
    job, _ = start(admin, "sample", uploads=[upload], size=4, train=3, seed=0, remove_others="on")
    assert study.photos.count() == 3
    confirm(admin, job)
    assert sorted(study.photos.values_list("split", flat=True)) == [
        "test",
        "train",
        "train",
        "train",
    ]
    assert "no grades for the 3 training photos" in client.get(reverse("tune", args=["shore"])).text

    job, page = start(admin, "tune", **TUNE)
    assert job.state == "done"
    assert "Tried 2 settings on 3 training photos" in page
    job, _ = start(admin, "tune", **TUNE, store="on")
    assert not study.runs.filter(system="tuned-sum").exists()
    confirm(admin, job)
    assert study.runs.get(system="tuned-sum").provenance["tuned_on"] == "train"
    assert job.get_absolute_url() in client.get(reverse("tune", args=["shore"])).text


@pytest.mark.parametrize(
    ("page", "data", "message"),
    [
        ("recommend", {"strategies": ["sum"], "kd": 3}, "not a parameter of sum"),
        ("recommend", {"strategies": ["sum"], "m": 0}, "whole number from 1"),
        ("tune", {**TUNE, "m": "many"}, "is not a value of m"),
        ("tune", {**TUNE, "measures": "ERR"}, "is not a measure"),
        ("sample", {"size": 3, "train": 4, "seed": 0}, "do not fit a sample of 3"),
    ],
)
def test_mistakes_are_shown_in_the_form(study, admin, page, data, message):
    study.photos.update(split="train")
    assert message in signed_in(admin).post(reverse(page, args=["shore"]), data).text
    assert not Job.objects.exists()
