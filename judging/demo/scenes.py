"""What a simulated photo shows, how its owner tags it, and how an assessor would grade a tag."""

from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from scoring.core.grades import Grade


class Setting(NamedTuple):
    topic: str
    #: The end of a title.
    phrase: str
    #: Tags for what fills the picture, and tags that fit it more loosely.
    main: str
    fitting: str
    #: Places that an owner might name, and that nobody could tell from the picture.
    places: str
    things: str
    times: str = "day day sunset night"


SETTINGS = {
    "beach": Setting(
        "coast", "on the beach", "beach sea sand", (
            "ocean water coast summer waves"
        ), "hawaii thailand",
        "palm umbrella sailboat birds", "day day sunset",
    ),
    "coast": Setting(
        "coast", "on the coast", "sea coast rocks", "ocean water waves seascape", "cornwall maine",
        "lighthouse sailboat birds",
    ),
    "lake": Setting(
        "mountains", "by the lake", "mountains lake", (
            "water landscape nature forest trees snow"
        ), "canada norway",
        "tent cabin sailboat balloon",
    ),
    "winter": Setting(
        "mountains", "in the snow", "snow winter mountains", (
            "cold landscape nature trees white"
        ), "alps lapland",
        "snowman cabin birds",
    ),
    "skyline": Setting(
        "city", "on the river", "city skyline river", (
            "buildings architecture urban water"
        ), "chicago shanghai",
        "bridge sailboat balloon", "day sunset night night",
    ),
    "street": Setting(
        "city", "in the street", "street houses", (
            "city buildings architecture urban road"
        ), "london copenhagen",
        "car bus bicycle",
    ),
    "farm": Setting(
        "countryside", "in the fields", "farm countryside field", (
            "grass green landscape rural trees fence"
        ),
        "wales vermont", "barn sheep tractor balloon", "day day sunset",
    ),
    "tulips": Setting(
        "countryside", "among the tulips", "tulips flowers field", (
            "spring colourful landscape countryside nature"
        ),
        "holland oregon", "windmill bicycle balloon birds", "day day sunset",
    ),
    "desert": Setting(
        "desert", "in the desert", "desert sand dunes", "dry landscape nature", "arizona mexico",
        "cactus tent car balloon",
    ),
    "reef": Setting(
        "underwater", "on the reef", "underwater reef coral", (
            "sea ocean water blue diving nature"
        ), "redsea australia",
        "fish turtle jellyfish", "",
    ),
}  # fmt: skip

#: By thing or time of day: the tag that names it comes first, then those that fit.
TAGS = {
    "balloon": (
        "balloon flying"
    ), "barn": "barn red", "bicycle": "bicycle bike", "birds": "birds flying",
    "bridge": "bridge red", "bus": (
        "bus red transport"
    ), "cabin": "cabin house", "cactus": "cactus plant",
    "car": "car vehicle", "fish": "fish animals", "jellyfish": (
        "jellyfish animals"
    ), "lighthouse": "lighthouse tower",
    "palm": "palm tropical", "sailboat": (
        "sailboat boat sailing"
    ), "sheep": "sheep animals", "snowman": "snowman hat",
    "tent": "tent camping campfire", "tractor": "tractor vehicle", "turtle": "turtle animals",
    "umbrella": "umbrella holiday", "windmill": "windmill mill",
    "day": "sky clouds sun blue", "sunset": (
        "sunset sky sun evening orange clouds"
    ), "night": "night moon stars sky",
}  # fmt: skip

#: What owners add whatever the picture shows, the most common first.
HABITS = (
    "travel",
    "canon",
    "2007",
    "nikon",
    "vacation",
    "friends",
    "2006",
    "myfavourites",
    "family",
    "explore",
)


@dataclass(frozen=True)
class Scene:
    setting: str
    #: day, sunset or night; empty under water.
    time: str
    things: tuple[str, ...]
    place: str
    seed: int

    @property
    def topic(self) -> str:
        return SETTINGS[self.setting].topic

    @property
    def title(self) -> str:
        when = f" at {self.time}" if self.time in ("sunset", "night") else ""
        return f"{self.things[0].capitalize()} {SETTINGS[self.setting].phrase}{when}"

    @property
    def main_tags(self) -> list[str]:
        return [
            *self.things,
            *SETTINGS[self.setting].main.split(),
            *({self.time} & {"sunset", "night"}),
        ]

    @property
    def fitting_tags(self) -> list[str]:
        named = [tag for key in (*self.things, self.time) for tag in TAGS.get(key, "").split()]
        main = self.main_tags
        return [
            tag
            for tag in dict.fromkeys(SETTINGS[self.setting].fitting.split() + named)
            if tag not in main
        ]


def make_scene(rng: Random, setting: str | None = None) -> Scene:
    setting = setting or rng.choice(list(SETTINGS))
    choices = SETTINGS[setting]
    time = rng.choice(choices.times.split() or [""])
    things = [
        thing
        for thing in choices.things.split()
        if time != "night" or thing not in ("birds", "balloon")
    ]
    chosen = rng.sample(things, min(len(things), rng.choice((1, 2, 2, 3))))
    return Scene(
        setting, time, tuple(chosen), rng.choice(choices.places.split()), rng.getrandbits(32)
    )


def owner_tags(scene: Scene, count: int, rng: Random) -> list[str]:
    """`count` tags as an owner might give them: one for the subject, then apt ones and habits."""
    weights = (
        dict.fromkeys(scene.fitting_tags, 1.0)
        | dict.fromkeys(scene.main_tags, 3.0)
        | {scene.place: 2.0}
    )
    weights |= {tag: 3 / rank for rank, tag in enumerate(HABITS, 1)}
    first = rng.choice(scene.main_tags)
    del weights[first]
    # Sorting by these keys draws without replacement, in proportion to the weights.
    return [first, *sorted(weights, key=lambda tag: rng.expovariate(weights[tag]))[: count - 1]]


def true_grade(scene: Scene, tag: str) -> Grade:
    if tag in scene.main_tags:
        return Grade.VERY_GOOD
    if tag in scene.fitting_tags:
        return Grade.GOOD
    return Grade.DONT_KNOW if tag in SETTINGS[scene.setting].places.split() else Grade.NOT_GOOD


_SLIPS = {
    Grade.VERY_GOOD: (0.15, Grade.GOOD),
    Grade.GOOD: (0.10, Grade.NOT_GOOD),
    Grade.NOT_GOOD: (0.04, Grade.GOOD),
    Grade.DONT_KNOW: (0.25, Grade.NOT_GOOD),
}


def simulated_grade(scene: Scene, tag: str, assessor: str) -> Grade:
    """The true grade, or now and then the one next to it, so that assessors sometimes disagree."""
    grade = true_grade(scene, tag)
    chance, slip = _SLIPS[grade]
    return slip if Random(f"{scene.seed} {tag} {assessor}").random() < chance else grade
