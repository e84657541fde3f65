"""Simulated annotators, who remember every answer that Label Studio accepted from them."""

import random
import threading
import time
from collections import Counter

import httpx

from tests.backend.examples import choice, stance, truth
from tests.e2e.harness import until

RECORDED = {"Supports": "pro", "Opposes": "con", "Sufficient": True, "Insufficient": False}


class Team:
    def __init__(self, admin, projects, size):
        emails = [f"annotator{number}@example.org" for number in range(size)]
        self.users = {email: admin.invite(email) for email in emails}
        self.projects = projects
        self.answers = {}  # By document and annotator.
        self.refusals = []
        self.counts = Counter()
        self.limit = 0  # They pause at this many answers.
        self.finished = False  # They open no further task.
        self.abandoned = False  # They give up on the one in hand too.
        self._counting = threading.Lock()

    def wait_for(self, answers, work, seconds):
        until(lambda: len(self.answers) >= answers or all(each.done() for each in work), seconds)

    def work(self, email):
        chance, left = random.Random(email), list(self.projects)
        while left and not self.finished:
            project = chance.choice(left)
            if len(self.answers) >= self.limit:
                time.sleep(0.2)
            elif task := self._ask(email, "GET", f"projects/{project}/next/"):
                self._annotate(email, task, edit=chance.random() < 0.05)
            else:
                left.remove(project)

    def _annotate(self, email, task, edit):
        shown = (task.get("predictions") or [{}])[0]
        self._count("opened with a prediction" if shown else "opened without a prediction")
        if "claim" in task["data"]:
            answer, document = truth(task), task["data"]["tree_id"]
            first, last = stance("Neither"), stance(answer)
        else:
            answer, document = ["Sufficient", "Insufficient"][task["id"] % 2], task["data"]["id"]
            spans = [item for item in shown.get("result", ()) if item["type"] == "labels"]
            first, last = (
                [choice("verdict", "Not an argument")],
                [*spans, choice("verdict", answer)],
            )
        body = {"result": first if edit else last, "parent_prediction": shown.get("id")}
        saved = self._ask(email, "POST", f"tasks/{task['id']}/annotations/", body)
        if edit:
            self._ask(email, "PATCH", f"annotations/{saved['id']}/", {"result": last})
            self._count("annotations edited")
        self.answers[document, email] = RECORDED[answer]

    def _ask(self, email, method, path, body=None):
        """Like a person, try again until Label Studio is back."""
        while not self.abandoned:
            try:
                response = self.users[email].http.request(method, f"/api/{path}", json=body)
            except (httpx.NetworkError, httpx.RemoteProtocolError):
                time.sleep(1)
                continue
            if response.is_success:
                return response.json()
            if response.status_code == 404 and path.endswith("next/"):
                break
            self.refusals.append(f"{method} {path}: {response.status_code} {response.text[:80]!r}")
            assert len(self.refusals) < 100, self.refusals[:5]
        return None

    def _count(self, what):
        with self._counting:
            self.counts[what] += 1


def answers_in(records):
    for record in records:
        (email,) = record["annotated_by"]
        if "claims" in record:
            yield record["id"], email, record["claims"][-1].get("stance")
        else:
            yield record["id"], email, next((v["sufficient"] for v in record["verdicts"]), None)
