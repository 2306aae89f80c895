"""Filling in and sending a page's forms as a browser does, with the check on forged requests on."""

import copy
import xml.etree.ElementTree as tree
from html.parser import HTMLParser

from django.test import Client

from judging.models import Member

EMPTY_ELEMENTS = {"input", "meta", "link", "img", "br", "hr"}


class Browser(Client):
    def __init__(self, person=None):
        super().__init__(enforce_csrf_checks=True)
        if person:
            self.force_login(person.account if isinstance(person, Member) else person)

    def form(self, path, button):
        """The form on that page whose button's text begins so."""
        page = self.get(path, follow=True)
        return form_in(page, button)


def form_in(page, button):
    parser = _Parser()
    parser.feed(page.text)
    for form in parser.root.iter("form"):
        for each in form.iter("button"):
            if "".join(each.itertext()).startswith(button):
                return Form(page, form, each)
    raise AssertionError(f"No button {button!r} in:\n{page.text}")


class Form:
    def __init__(self, page, form, button):
        self.browser, self.fields = page.client, {}
        self.action = form.get("action") or page.wsgi_request.get_full_path()
        for field in form.iter():
            for value in _values(field, button):
                self.fields.setdefault(field.get("name"), []).append(value)

    def send(self, *, origin="http://testserver", follow=True, **typed):
        for value in typed.values():
            if hasattr(value, "seek"):
                value.seek(0)
        headers = {"Origin": origin} if origin else {}
        return self.browser.post(self.action, self.fields | typed, headers=headers, follow=follow)

    def send_twice(self, *, cookies_arrive, **typed):
        """A double click. The browser drops the first answer, before or after its cookies."""
        before = copy.deepcopy(self.browser.cookies)
        self.send(follow=False, **typed)
        if not cookies_arrive:
            self.browser.cookies = before
        return self.send(**typed)


def _values(field, button):
    if not field.get("name"):
        return []
    if field.tag == "textarea":
        return [(field.text or "").removeprefix("\n")]
    if field.tag == "select":
        chosen = [option for option in field if "selected" in option.attrib]
        return [(chosen or list(field))[0].get("value")]
    if field.get("type") in ("checkbox", "radio"):
        return [field.get("value", "on")] if "checked" in field.attrib else []
    if field is button or (field.tag == "input" and field.get("type") != "file"):
        return [field.get("value", "")]
    return []


class _Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.builder = tree.TreeBuilder()
        self.root = self.builder.start("page", {})

    def handle_starttag(self, tag, attributes):
        self.builder.start(tag, {name: value or "" for name, value in attributes})
        if tag in EMPTY_ELEMENTS:
            self.builder.end(tag)

    def handle_endtag(self, tag):
        if tag not in EMPTY_ELEMENTS:
            self.builder.end(tag)

    def handle_data(self, text):
        self.builder.data(text)
