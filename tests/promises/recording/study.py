"""One study, and its assessors, driven through the API and the pages."""

from itertools import count

from tests.promises.client import Client, path_of
from tests.promises.recording import uploads

STAMPS = count(1_600_000_000_000)


class Study:
    def __init__(self, server, admin, slug, **settings):
        self.server, self.admin, self.slug = server, admin, slug
        admin.api("POST", "", json={"slug": slug, "depth": 6, **settings})

    def api(self, method, path="", **body):
        return self.admin.api(method, f"{self.slug}/{path}", json=body or None)

    def start(self, route, files=None, **options):
        """Start a job, and return its path under the studies."""
        form = [("files", file) for file in (files or {}).items()]
        job = self.admin.api("POST", f"{self.slug}/{route}", files=form, data=options)
        return f"{self.slug}/jobs/{job['id']}/"

    def run(self, route, files=None, **options):
        job = self.admin.wait_for(self.start(route, files, **options))
        assert job["state"] == "done", job

    def with_photos(self):
        self.run("photos/", uploads.photo_files())
        return self

    def with_runs(self):
        self.with_photos().run("runs/", uploads.run_files("alpha", "beta"))
        return self

    def pooled(self):
        self.with_runs().run("pool/")
        return self

    def invite(self, name, **options):
        """The member's route, and their link."""
        [invited] = self.api("POST", "members/", names=[name], **options)["results"]
        return f"members/{invited['member']['id']}/", path_of(invited["link"])

    def assessor(self, name, **options):
        return Assessor(self, name, **options)


class Assessor:
    def __init__(self, study, name, **options):
        self.name, self.routes = name, f"{study.slug}/judging/"
        self.member, self.link = study.invite(name, **options)
        self.browser = Client(study.server)
        self.browser.submit(self.link)

    def post(self, path, **body):
        return self.browser.api("POST", self.routes + path, json=body)

    def claim(self, **options):
        return self.post("next/", **options)["assignment"]

    def give(self, assignment, grades):
        common = {"assignment": assignment["id"], "milliseconds": 1500}
        sent = [
            {"tag": tag, "grade": grade, "stamp": next(STAMPS), **common}
            for tag, grade in grades.items()
        ]
        assert not any(self.post("grades/", grades=sent)["refusals"])

    def judge(self, photos=100):
        """Give simulated grades for this many photos, or until there is no more to do."""
        for _ in range(photos):
            assignment = self.claim()
            if assignment is None:
                break
            seed = assignment["photo"]["title"], self.name
            tags = [shown["tag"] for shown in assignment["tags"]]
            self.give(assignment, {tag: uploads.simulated_grade(*seed, tag) for tag in tags})
        return self

    def release(self, **options):
        self.post(f"assignments/{self.claim()['id']}/release/", **options)
