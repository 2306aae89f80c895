"""What people do to a real server, for the tests that then break it."""

import itertools
import json
import time
from urllib.parse import urlsplit

from judging.people.members import invite
from judging.people.options import Invitation
from tests.servers import Visitor

_stamps = itertools.count(1)


def visitor(server, study, name, role="assessor"):
    """Someone newly invited to a study in the test database."""
    [(_, path)] = invite(study=study, invitation=Invitation(names=[name], role=role))
    return Visitor(server.url + path)


def claim(person, slug="shore"):
    return person.post(f"/api/v1/studies/{slug}/judging/next/", {})["assignment"]


def send_grades(person, assignment, grade="good", slug="shore"):
    """The status and the answer."""
    given = {"assignment": assignment["id"], "grade": grade, "stamp": next(_stamps)}
    body = json.dumps({"grades": [{**given, "tag": row["tag"]} for row in assignment["tags"]]})
    status, content = person.request("POST", f"/api/v1/studies/{slug}/judging/grades/", body)
    return status, json.loads(content)


def upload(person, path, name, content):
    """The status, and the page or the job's address."""
    head = f'--edge\r\nContent-Disposition: form-data; name="files"; filename="{name}"\r\n\r\n'
    person.connection.request(
        "POST",
        path,
        head.encode() + content + b"\r\n--edge--\r\n",
        {**headers_of(person), "Content-Type": "multipart/form-data; boundary=edge"},
    )
    response = person.connection.getresponse()
    page = response.read().decode()
    return response.status, urlsplit(
        response.headers["Location"]
    ).path if response.status == 302 else page


def headers_of(person):
    cookies = "; ".join(f"{name}={value}" for name, value in person.cookies.items())
    return {"Cookie": cookies, "X-CSRFToken": person.csrf}


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return found
