"""Deliveries in the storm: a real WordPress behind a proxy that drops answers, and what its posts must be."""

import json
import random
from collections import Counter, defaultdict
from contextlib import contextmanager
from datetime import UTC, datetime

from copydesk.destinations.bodies import reading_of
from copydesk.editorial.markdown.sections import split_heading
from tests.support.dropping_proxy import dropping_proxy
from tests.support.publishing import in_a_while, picture

_DROPPED = 0.15


class Blog:
    def __init__(self, wordpress, seed):
        self._wordpress, self._chance, self._prefix = wordpress, random.Random(seed), f"storm-{seed}-"
        self._first_sent, self._answers, self._posts = {}, Counter(), defaultdict(list)

    @contextmanager
    def as_the_destination_of(self, commands):
        with dropping_proxy(self._wordpress.url, self._drops) as url:
            with (commands.home / "copydesk.toml").open("a") as settings:
                settings.write(self._wordpress.settings(url=url))
            commands.variables["BLOG_PASSWORD"] = self._wordpress.passwords["editor"]
            yield

    def _drops(self, request):
        if request.command == "POST" and request.route.startswith("posts"):
            self._first_sent.setdefault(json.loads(request.body).get("slug"), request.arrived_at)
        self._answers[is_dropped := self._chance.random() < _DROPPED] += 1
        return is_dropped

    def package_of(self, number, chance):
        """A third have a cover, and a third are scheduled."""
        package = {"destinations": ["blog"], "meta": {"slug": f"{self._prefix}{number}", "tags": [f"tag {number % 5}"]}}
        if number % 3 == 0:
            package["pictures"], package["meta"]["cover"] = [picture(colour=f"#{number:06d}")], "cups.png"
        if number % 3 == 1:
            package["publish_at"] = in_a_while(seconds=chance.uniform(10, 40))
        return package

    async def read(self):
        for post in await self._wordpress.posts():
            if post["slug"].startswith(self._prefix):
                self._posts[int(post["slug"].removeprefix(self._prefix).partition("-")[0])].append(post)

    def violations(self, checker):
        for number, run in checker.witness.runs.items():
            posts, yes = self._posts[number], checker.approvals.get(run)
            public = [post for post in posts if post["status"] == "publish"]
            is_sent = any(
                (each["run"], each["action"], each["code"]) == (run, "deliver", None) for each in checker.audit
            )
            if len(posts) > 1:
                yield f"Article {number} has {len(posts)} posts."
            if posts and not yes:
                yield f"Article {number} has a post, and no yes."
            elif posts:
                yield from self._unlike_the_yes(number, posts[0], yes, checker.witness.shown[yes["gate"]])
            if not public and (is_sent or checker.runs[run] == "done"):
                yield f"The post of article {number} is missing."
            if public and not is_sent and run not in checker.in_doubt:
                yield f"Article {number} is public, and the record does not say so."

    def _unlike_the_yes(self, number, post, yes, gate):
        times = [yes["at"], *filter(None, [gate["publish_at"]])]
        if self._first_sent[post["slug"]] < max(map(_moment, times)):
            yield f"Article {number} was sent early."
        approved, there = split_heading(gate["content"])[1], reading_of(post["content"]["raw"])["text"]
        if ("".join(there.split()), bool(post["featured_media"])) != (
            "".join(approved.split()),
            bool(gate["pictures"]),
        ):
            yield f"The post of article {number} is not what was approved."

    def summary(self):
        states = Counter(post["status"] for posts in self._posts.values() for post in posts)
        answers = f"{self._answers[True]} of its {self._answers.total()} answers were dropped"
        return f"WordPress: {states['publish']} public posts and {states['draft']} drafts; {answers}"


def _moment(stored):
    return datetime.fromisoformat(str(stored)).astimezone(UTC)
