"""A study in every state. `new(slug, **settings)` makes an empty one."""

from tests.promises.recording import uploads


def being_set_up(new):
    new("empty")
    others = [
        {"photo_id": "linked", "image": "https://example.org/linked.jpg"},
        {"photo_id": "no image", "image": ""},
    ]
    new("photos-only").with_photos().run("photos/", {"others.csv": uploads.table(others)})
    new("not-pooled").with_runs()
    new("pooled", instructions="Judge each tag.\n\nÉtude 1", shown_fields=["title"]).pooled()


def judged(new):
    new("finished", normalize="hashtag", own_tags="drop").pooled().assessor("assessor-1").judge()
    for state in ("paused", "closed"):
        study = new(state, normalize="flickr").pooled()
        study.assessor("assessor-1").judge(3)
        study.api("PATCH", state=state)

    study = new("topics", assessors_choose_topics=True, overlap=2, overlap_share=50).pooled()
    study.assessor("assessor-1", topics=["coast"]).judge()
    chooser = study.assessor("assessor-2")
    chooser.browser.submit("/studies/topics/judge/topics/", topics="city")
    chooser.judge(2)


def economy(new):
    new("economy", economy=True, depth=8).pooled().assessor("assessor-1").judge()
    new("economy-begun", economy=True, depth=8).pooled().assessor("assessor-1").judge(3)
    study = new("economy-overlap", economy=True, depth=8, overlap=2).pooled()
    study.assessor("assessor-1").judge()
    study.assessor("assessor-2").judge(2)


def disputed(new):
    study = new("disputed", overlap=2).pooled()
    study.assessor("assessor-1").judge()
    study.assessor("assessor-2").judge()
    for dispute in study.api("GET", "disputes/")["results"][:2]:
        photo, tag = dispute["photo"]["photo_id"], dispute["tags"][0]["tag"]
        study.api("POST", "adjudications/", photo_id=photo, tag=tag, grade="very_good")


def imported(new):
    study = new("imported", overlap=2).pooled()
    study.run("judgments/", uploads.grade_files("imported-1"))
    study.run("judgments/", uploads.grade_files("imported-2"))
    study = new("never-pooled").pooled()
    study.run("judgments/", uploads.grade_files("imported-1", more_tags=["in no run"]))
    study.assessor("assessor-1").judge()


def left_out(new):
    study = new("left-out").pooled()
    study.api("PATCH", study.assessor("assessor-1").judge(2).member, excluded=True)
    study.api("DELETE", study.assessor("assessor-2").judge(2).member)
    study.api("PATCH", study.assessor("assessor-3").judge(2).member, role="researcher")


def changed_runs(new):
    study = new("changed-runs").pooled()
    study.assessor("assessor-1").judge()
    study.api("POST", "runs/remove/", system="beta")
    study.run("pool/")
    study.run("runs/", uploads.run_files("gamma"))


def held_out(new):
    study = new("held-out")
    study.run("sample/", uploads.photo_files(), size=6, train=3, hold_out=0.5)
    study.run("recommend/", strategies=["vote", "most-frequent"])
    study.run("tune/", strategies=["sum"], m=[2, 3], store=True)
    study.run("pool/")
    study.assessor("assessor-1").judge()


def partly_judged(new):
    """Returns the assessor who is in the middle of a photo, with another loaded ahead."""
    study = new("partly-judged").pooled()
    other = study.assessor("assessor-2")
    other.release()
    other.release(broken=True)
    other.judge(1)
    assessor = study.assessor("assessor-1").judge(1)
    assignment = assessor.claim()
    first, second, third = (shown["tag"] for shown in assignment["tags"][:3])
    assessor.give(assignment, {first: "good", second: "good", third: "good"})
    assessor.give(assignment, {first: "not_good", second: None})
    assessor.claim(skip=[assignment["id"]], ahead=True)
    return assessor


WITHOUT_OPEN_CLAIMS = [
    being_set_up,
    judged,
    economy,
    disputed,
    imported,
    left_out,
    changed_runs,
    held_out,
]
