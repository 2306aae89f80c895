"""The demo's photos, corpus and grades as plain records. They are the same every time."""

from collections.abc import Iterator, Mapping, Sequence
from random import Random

from judging.demo.scenes import SETTINGS, Scene, make_scene, owner_tags, simulated_grade
from scoring.core.records import JudgmentRecord, PhotoRecord

PHOTOS = 60
CORPUS_PHOTOS = 4000
ASSESSORS = ("simulated-1", "simulated-2", "simulated-3")

# The number of the owner's tags, in turn, so that all four tag classes occur.
_TAG_COUNTS = (1, 3, 5, 7, 2, 4, 8)
_GOLD_TAGS = 3


def demo_scenes() -> dict[str, Scene]:
    """By photo id. No two show the same things in the same setting and light."""
    rng = Random(1)
    scenes: dict[tuple[object, ...], Scene] = {}
    while len(scenes) < PHOTOS:
        scene = make_scene(rng, list(SETTINGS)[len(scenes) % len(SETTINGS)])
        scenes.setdefault((scene.setting, scene.time, frozenset(scene.things)), scene)
    return {f"demo-{number:02}": scene for number, scene in enumerate(scenes.values(), 1)}


def demo_photos(scenes: Mapping[str, Scene]) -> Iterator[PhotoRecord]:
    for number, (photo_id, scene) in enumerate(scenes.items()):
        count = _TAG_COUNTS[number % len(_TAG_COUNTS)]
        tags = owner_tags(scene, count + _GOLD_TAGS, Random(scene.seed))
        yield PhotoRecord(
            photo_id,
            title=f"{scene.title} (simulated)",
            description=(
                "A simulated photo, drawn for the demo. Its owner and tags are simulated too."
            ),
            owner=f"owner{number % 9 + 1}",
            tags=tags[:count],
            gold_tags=tags[count:],
            topic=scene.topic,
            split="train" if number % 3 == 0 else "test",
        )


def demo_corpus() -> dict[str, list[str]]:
    rng = Random(2)
    return {
        f"corpus-{n}": owner_tags(make_scene(rng), rng.randint(2, 8), rng)
        for n in range(CORPUS_PHOTOS)
    }


def demo_judgments(
    scenes: Mapping[str, Scene], pools: Mapping[str, Sequence[str]]
) -> Iterator[JudgmentRecord]:
    """Grades for three photos in four.

    A third of those get a second assessor, who sometimes disagrees.
    """
    for number, (photo_id, scene) in enumerate(scenes.items()):
        for turn in range((1, 2, 1, 0)[number % 4]):
            assessor = ASSESSORS[(number + turn) % len(ASSESSORS)]
            for tag in pools[photo_id]:
                grade = simulated_grade(scene, tag, assessor)
                yield JudgmentRecord(photo_id, tag, grade, assessor=assessor, simulated=True)
