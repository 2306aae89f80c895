"""A short request cannot ask for a huge answer."""

import pytest

from scoring.errors import InputError
from scoring.report import study as study_report
from scoring.systems.strategies import parse_values
from tests.cast import add_runs, command, judge_all, signed_in

API = "/api/v1/studies/shore/report/"
TOO_MANY = [f"P@{k}" for k in range(1, 102)]


@pytest.mark.parametrize("sent", [TOO_MANY, [" ".join(TOO_MANY)], [",".join(TOO_MANY[1:]), "MRR"]])
def test_a_report_takes_100_measures_however_they_are_sent(admin, sent):
    client = signed_in(admin)
    judge_all(admin)
    assert client.get(API, {"measure": " ".join(TOO_MANY[:100])}).status_code == 200
    refused = client.get(API, {"measure": sent})
    assert refused.status_code == 400
    assert "100" in refused.text
    page = client.get("/studies/shore/report/", {"measure": " ".join(sent)})
    assert page.status_code == 400
    assert "Give at most 100" in page.text
    with pytest.raises(InputError, match=r"has 101 items\. Give at most 100"):
        command("report", "shore", *(f"--measure={text}" for text in sent))


def test_a_report_makes_only_so_many_comparisons(study, admin, monkeypatch):
    monkeypatch.setattr(study_report, "MOST_COMPARISONS", 8)
    judge_all(admin)
    add_runs(study, {"gamma": ["sea"]})
    client, choice = signed_in(admin), {"system": ["alpha", "beta", "gamma"]}
    refused = client.get(API, choice)
    assert refused.status_code == 400
    assert "3 systems and 4 measures make 12 comparisons" in refused.text
    assert client.get(API, choice | {"baseline": "alpha"}).status_code == 200


@pytest.mark.once
def test_ranges_stand_for_only_so_many_values():
    with pytest.raises(InputError, match="more than 100,000 values of m"):
        parse_values("m", "1-999," * 400_000)
