"""A study whose photos are about different things, and simulated workers who answer its calls."""

import itertools
import re
from datetime import timedelta
from urllib.parse import urlencode

from django.conf import settings
from django.db.models import F
from django.urls import reverse

from judging.crowd.calls import open_call
from judging.crowd.options import CallOptions
from judging.crowd.practice import Known, set_known_answers
from judging.models import Assignment, Place, Worker
from scoring.core.grades import Grade
from tests.forms import Browser, form_in

#: A photo's pool is one of these. The first two tags are good, and any other is not.
THEMES = [
    line.split()
    for line in (
        "beach wave ferry kite",
        "forest moss cabin owl",
        "street tram neon market",
        "glacier summit goat rope",
        "kitchen bread jam spoon",
        "desert dune camel tent",
    )
]
CODE, URL = "C0DE-SECRET", "https://platform.example/complete?cc=SECRET"
_stamps = itertools.count(1)


def themed_runs(photos):
    pools = {f"p{n}": THEMES[n % len(THEMES)] for n in range(1, photos + 1)}
    return {
        "alpha": {key: tags[:3] for key, tags in pools.items()},
        "beta": {key: tags[:0:-1] for key, tags in pools.items()},
    }


def careful(title, tag):
    return "good" if tag in THEMES[int(title.split()[-1]) % len(THEMES)][:2] else "not_good"


def one_key(title, tag):
    return "good"


def call_of(study, **options):
    options = {"quota": 3, "places": 5, "checks": 0, "completion_code": CODE} | options
    return open_call(study=study, options=CallOptions(**options))


def link_of(call, platform_id=None):
    query = "" if platform_id is None else "?" + urlencode({call.id_parameter: platform_id})
    return reverse("join", args=[call.token]) + query


def settle(admin, key, *, for_practice=False):
    """All of a photo's tags, rightly."""
    photo = admin.study.photos.get(key=key)
    answers = {
        tag: Known(Grade(careful(photo.title, tag)), f"Because of {tag}.")
        for tag in photo.pool.tags
    }
    set_known_answers(admin=admin, photo=photo, answers=answers, for_practice=for_practice)
    return photo


def let_time_pass(minutes=31):
    Place.objects.update(kept_until=F("kept_until") - timedelta(minutes=minutes))
    Assignment.objects.update(expires_at=F("expires_at") - timedelta(minutes=minutes))


class Person:
    """One browser. `sent` has all that it was told, headers too."""

    def __init__(self, call, platform_id="w1", signed_in_as=None):
        self.call, self.id, self.browser, self.sent = call, platform_id, Browser(signed_in_as), []
        self.headers = {}

    def _noted(self, response):
        self.sent.append(f"{getattr(response, 'redirect_chain', '')} {response.headers}")
        self.sent.append(response.text)
        self.page = response
        return response

    def get(self, path, follow=True):
        return self._noted(self.browser.get(path, follow=follow))

    def open(self):
        return self.get(link_of(self.call, self.id))

    def press(self, button, **typed):
        return self._noted(form_in(self.page, button).send(**typed))

    def join(self):
        self.key = re.search(r'name="key" value="(.*?)"', self.open().text)[1]
        self.press("I agree")
        return self

    def api(self, name, body, *arguments, status=200):
        headers = {
            "X-CSRFToken": self.browser.cookies[settings.CSRF_COOKIE_NAME].value,
            **self.headers,
        }
        path = reverse(name, args=[self.call.study.slug, *arguments])
        response = self.browser.post(path, body, "application/json", headers=headers)
        assert response.status_code == status, response.text
        self.sent.append(response.text)
        return response.json()

    def claim(self, **wish):
        return self.api("judge_next", wish)["assignment"]

    def grade(self, assignment, choose=careful, tags=None):
        grades = [
            {
                "assignment": assignment["id"],
                "tag": tag,
                "grade": choose(assignment["photo"].get("title"), tag),
                "stamp": next(_stamps),
                "milliseconds": 1500,
            }
            for tag in tags or [item["tag"] for item in assignment["tags"]]
        ]
        return self.api("judge_grades", {"grades": grades})

    def judge(self, choose=careful, photos=None):
        """Until no photo is given, or so many."""
        done = []
        while len(done) != photos and (assignment := self.claim()):
            assert not any(self.grade(assignment, choose)["refusals"])
            done.append(assignment)
        return done

    def own_page(self, query="", follow=True):
        path = reverse("work", args=[self.call.study.slug, self.call.number])
        return self.get(path + query, follow)

    @property
    def worker(self):
        return Worker.objects.get(study=self.call.study, platform_id=self.id)

    @property
    def place(self):
        return Place.objects.get(call=self.call, member=self.worker.member)


def finished(call, platform_id, choose=careful):
    person = Person(call, platform_id).join()
    person.judge(choose)
    return person
