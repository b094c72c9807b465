"""Whole simulated visits of each kind that a lab records, to learn naming on, to calibrate and to score."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from vocalmark.segmenter.building.people import Person, between
from vocalmark.segmenter.building.places import SPOTS
from vocalmark.segmenter.building.scenes import Scene, Stage, Talk

LEAST_SECONDS = 8.0  # of a speaker's pieces, for a whole visit
# Who is there, and the child's share of the turns. Plain voices are the pool's own, from one spot.
KINDS = {
    "plain: a child and an adult": ("child adult", (0.2, 0.6)),
    "plain: no child": ("adult", (0, 0)),
    "plain: a few words": ("child adult", (0.03, 0.08)),
    "plain: two women and a child": ("child woman woman", (0.2, 0.5)),
    "plain: a fall of 20 dB": ("child adult", (0.2, 0.6)),
    "lively: a child and an adult": ("child adult", (0.15, 0.7)),
    "lively: no child": ("adult", (0, 0)),
    "lively: two adults, no child": ("adult adult", (0, 0)),
    "lively: a few words": ("child adult", (0.03, 0.1)),
    "lively: two adults and a child": ("child adult adult", (0.1, 0.5)),
    "lively: only cries": ("infant adult", (0.03, 0.4)),
}
ORDINARY = next(iter(KINDS))


class Visit(NamedTuple):
    scene: Scene
    age_months: float  # of the child, who may be silent


def visit(stage: Stage, kind: str, seconds: float, rng: np.random.Generator) -> Visit:
    (cast, shares), plain = KINDS[kind], kind.startswith("plain")
    people: list[Person] = []
    for role in cast.split():
        people.append(_new(lambda role=role: _person(stage, role, plain, rng), people))  # type: ignore[misc]
    child, adults = rng.uniform(*shares), sum(not person.child for person in people)
    turns = [child if person.child else (1 - child) / adults * rng.uniform(0.6, 1.4) for person in people]
    age = _age(people[0] if people[0].child else _person(stage, "child", plain, rng))
    if people[0].child and rng.random() < 0.6:
        people.append(Person(stage.people.speaker("infant", rng), True))
        turns.append(child * 0.1)
    place = stage.places.harder(stage.places.draw(rng), rng)
    talk = Talk(turns, (0.5, 4.0), between(rng, 0.3, 2.0), rng.uniform(0, 0.2), rng.uniform(1, 5))
    if plain:
        place = replace(
            place, spots=place.spots[:1] * SPOTS, noise=-rng.uniform(15, 35), colouring=2, busy=0.05
        )
        talk = Talk(turns, (2.0, 8.0), 1.0, 0.08, 2.0, fall=20 * ("fall" in kind))
    return Visit(stage.play(people, talk, place, seconds, rng), age)


def _new(draw: Callable[[], Person], present: list[Person]) -> Person:
    """With a voice that is not there yet, if the pool has one."""
    for _ in range(200):
        speaker = (person := draw()).speaker
        enough = speaker.seconds >= LEAST_SECONDS or speaker.group == "infant"
        if enough and all(speaker is not other.speaker for other in present):
            break
    return person


def _person(stage: Stage, role: str, plain: bool, rng: np.random.Generator) -> Person:
    if role == "infant":
        return Person(stage.people.speaker(role, rng), True, between(rng, 0.85, 1.1), lively=0.2)
    return stage.people.plain(role, rng) if plain else stage.people.draw(role == "child", rng)


def _age(person: Person) -> float:
    if person.speaker.group == "infant":
        return 9.0
    return 12 * float(np.interp(person.smallness, [0.14, 0.2, 0.3, 0.5], [10.5, 6.5, 3.5, 1.2]))
