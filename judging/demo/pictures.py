"""Draws a scene: sky, setting, things, and a label saying that it is simulated."""

from collections.abc import Callable
from dataclasses import replace
from math import sin
from random import Random
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from judging.demo import figures
from judging.demo.figures import BRIGHT, DARK, GLASS, LAMP, WHITE, WOOD
from judging.demo.pen import Colour, Pen, curve, mix
from judging.demo.scenes import Scene

WIDTH, HEIGHT = 1200, 800
# Pillow draws with jagged edges; drawing larger and shrinking smooths them.
_OVERSIZE = 2


class _Light(NamedTuple):
    sky: tuple[str, ...]
    shade: str
    darkness: float


_LIGHTS = {
    "day": _Light(("#3f97e0", "#8cc9f2", "#e2f3fb"), "black", 0),
    "sunset": _Light(("#4a3a82", "#d9607a", "#ffa455", "#ffe08a"), "#70294a", 0.3),
    "night": _Light(("#070d28", "#16265a", "#35508c"), "#0c1540", 0.52),
    "": _Light(("#3cc4dc", "#1478b4", "#0b3f7c"), "black", 0),
}


def draw_scene(scene: Scene) -> Image.Image:
    image = Image.new("RGB", (WIDTH * _OVERSIZE, HEIGHT * _OVERSIZE))
    rng, light = Random(scene.seed), _LIGHTS[scene.time]
    pen = Pen(
        ImageDraw.Draw(image),
        ImageDraw.Draw(image, "RGBA"),
        _OVERSIZE,
        shade=light.shade,
        darkness=light.darkness,
    )
    if rng.random() < 0.5:
        pen = pen.at(WIDTH, 0, facing=-1)
    pen.glowing().gradient(light.sky, 0, 520 if scene.time else HEIGHT, WIDTH)
    if scene.time:
        _sky(pen, rng, scene.time)
    draw_setting, places = _SETTINGS[scene.setting]
    draw_setting(pen, rng)
    # Lighter than their setting, so that they stand out at night.
    pen = replace(pen, darkness=light.darkness / 2)
    for thing, (x, y, size) in places.items():
        if thing in scene.things:
            getattr(figures, thing)(
                pen.at(x + rng.uniform(-35, 35), y, size * rng.uniform(0.92, 1.08)), rng
            )
    image = image.reduce(_OVERSIZE)
    label = ImageDraw.Draw(image, "RGBA")
    label.rounded_rectangle((14, HEIGHT - 52, 216, HEIGHT - 14), 8, (0, 0, 0, 150))
    label.text(
        (115, HEIGHT - 33), "Simulated picture", "white", ImageFont.load_default(22), anchor="mm"
    )
    return image


def _sky(pen: Pen, rng: Random, time: str) -> None:
    if time == "night":
        for _ in range(140):
            star = pen.glowing(rng.uniform(0.4, 1))
            star.oval("white", rng.uniform(0, WIDTH), rng.uniform(0, 460), rng.uniform(0.8, 2.2))
    y, radius, colour = {
        "day": (105, 46, "#fff3b0"),
        "sunset": (300, 72, "#fff0b8"),
        "night": (115, 44, WHITE),
    }[time]
    orb = pen.at(rng.uniform(480, 720), y)
    for halo in (2.4, 1.8, 1.35):
        orb.glowing(0.09).oval(colour, 0, 0, radius * halo)
    orb.glowing().oval(colour, 0, 0, radius)
    if time == "night":
        for x, y, size in ((-14, -12, 9), (15, 6, 12), (-10, 21, 6)):
            orb.glowing().oval("#dcdcd8", x, y, size)
        return
    for x in (110, 370, 850, 1100):
        cloud = pen.glowing().at(
            x + rng.uniform(-50, 50), rng.uniform(110, 270), rng.uniform(0.55, 1.1)
        )
        for offset, across, up in ((-55, 48, 32), (0, 56, 62), (58, 52, 38)):
            cloud.dome("#f6fbff" if time == "day" else "#f7b2a0", offset, 0, across, up)


def _land(pen: Pen, rng: Random, colour: Colour, level: float, swell: float) -> None:
    """Rolling ground from `level` down."""
    phase, length = rng.uniform(0, 6), rng.uniform(130, 230)
    edge = [
        value
        for x in range(0, WIDTH + 1, 10)
        for value in (x, level + swell * sin(x / length + phase))
    ]
    pen.shape(colour, *edge, WIDTH, HEIGHT, 0, HEIGHT)


def _water(pen: Pen, rng: Random, level: int) -> None:
    pen.gradient(("#2278b8", "#49c0d0"), level, HEIGHT, WIDTH)
    for _ in range(70):
        x, y = rng.uniform(-40, WIDTH), rng.uniform(level + 8, HEIGHT)
        pen.faint(0.35).box("white", x, y, x + rng.uniform(20, 40 + (y - level) / 3), y + 2.5)


def _mountains(pen: Pen, rng: Random, level: float) -> None:
    for x in rng.sample((60, 290, 600, 880, 1130), 5):
        size = rng.uniform(0.55, 0.65) if x == 600 else rng.uniform(0.85, 1.25)
        peak = pen.at(x + rng.uniform(-50, 50), level, size)
        peak.shape("#7d8fb0", -350, 0, 0, -300, 350, 0)
        peak.shape(
            "white", 0, -300, 105, -210, 55, -224, 25, -188, -18, -222, -60, -195, -105, -210
        )
        peak.faint(0.25).shape("#22305c", 0, -300, 350, 0, 70, 0, 10, -120, 35, -190)


def _pines(pen: Pen, rng: Random, level: float, count: int, size: float) -> None:
    for _ in range(count):
        pine = pen.at(
            rng.uniform(0, WIDTH), level + rng.uniform(0, 12), size * rng.uniform(0.7, 1.2)
        )
        pine.box(WOOD, -6, -30, 6, 0)
        colour = mix("#1c4f3f", "#2f7a52", rng.random())
        for tier in range(3):
            pine.shape(
                colour,
                -48 + tier * 10,
                -20 - tier * 36,
                48 - tier * 10,
                -20 - tier * 36,
                0,
                -90 - tier * 32,
            )


def _beach(pen: Pen, rng: Random) -> None:
    _water(pen, rng, 410)
    _land(pen.faint(0.8), rng, "white", 588, 16)
    _land(pen, rng, "#dfc48c", 612, 14)
    _land(pen, rng, "#f6e2b0", 645, 16)
    for _ in range(90):
        pen.oval("#d5b77c", rng.uniform(0, WIDTH), rng.uniform(670, HEIGHT), 2.2)


def _coast(pen: Pen, rng: Random) -> None:
    _water(pen, rng, 430)
    for x, y, size in (
        (960, 690, 2.1),
        (1160, 740, 1.6),
        (760, 730, 1),
        (950, 810, 1.3),
        (610, 770, 0.5),
    ):
        rock = pen.at(x, y, size)
        rock.faint(0.6).oval("white", 0, 0, 150, 9)
        rock.shape(
            mix("#5f6572", "#8b8a88", rng.random()),
            -130,
            0,
            -98,
            -52,
            -55,
            -80,
            55,
            -80,
            105,
            -45,
            130,
            0,
        )
        rock.faint(0.2).shape(DARK, 55, -80, 105, -45, 130, 0, 15, 0)


def _lake(pen: Pen, rng: Random) -> None:
    _mountains(pen, rng, 470)
    _pines(pen, rng, 466, 90, 0.36)
    _water(pen, rng, 470)
    _land(pen, rng, "#6aab57", 660, 14)
    _land(pen, rng, "#55984c", 735, 14)


def _winter(pen: Pen, rng: Random) -> None:
    _mountains(pen, rng, 520)
    _land(pen, rng, "#d7e5f3", 505, 12)
    _pines(pen, rng, 545, 22, 0.75)
    _land(pen, rng, "#e8f0f9", 585, 20)
    _land(pen, rng, "#f8fbff", 690, 24)
    for _ in range(160):
        pen.glowing(0.8).oval(
            "white", rng.uniform(0, WIDTH), rng.uniform(0, HEIGHT), rng.uniform(1.5, 3.5)
        )


def _window(pen: Pen, rng: Random, x: float, y: float, width: float, height: float) -> None:
    lit = rng.random() < pen.darkness * 1.3
    (pen.glowing() if lit else pen).box(LAMP if lit else GLASS, x, y, x + width, y + height)


def _skyline(pen: Pen, rng: Random) -> None:
    for x in range(-20, WIDTH, 62):
        pen.box("#9fb4cf", x, rng.uniform(320, 440), x + 64, 560)
    for x in range(-10, WIDTH, 94):
        top = rng.randint(360, 450) if 420 < x < 720 else rng.randint(160, 400)
        colour = mix("#38496b", "#7a89a6", rng.random())
        pen.box(colour, x, top, x + 82, 560)
        if top < 250:
            pen.shape(colour, x + 24, top, x + 58, top, x + 41, top - 70)
        for y in range(top + 14, 535, 26):
            for column in range(4):
                _window(pen, rng, x + 9 + column * 18, y, 10, 14)
    _water(pen, rng, 560)
    pen.box("#59606e", 0, 550, WIDTH, 564)


def _street(pen: Pen, rng: Random) -> None:
    fronts = (
        "#e9b44c",
        "#d9735b",
        "#6fa8b8",
        "#efe0c4",
        "#8fb588",
        "#c98fa6",
        "#8790c0",
        "#c4583f",
    )
    for x, colour in zip(range(-30, WIDTH, 160), rng.sample(fronts, 8), strict=True):
        top = 380 if 400 < x < 700 else rng.choice((220, 300))
        pen.box(colour, x, top, x + 160, 580)
        pen.shape("#5c4038", x - 4, top, x + 164, top, x + 80, top - 66)
        for y in range(top + 24, 490, 80):
            for column in range(3):
                pen.box(WHITE, x + 15 + column * 48, y - 3, x + 49 + column * 48, y + 51)
                _window(pen, rng, x + 18 + column * 48, y, 28, 48)
        pen.box("#5c4038", x + 62, 535, x + 98, 580, 3)
    pen.box("#bfc0c2", 0, 580, WIDTH, 625)
    pen.box("#62666f", 0, 625, WIDTH, HEIGHT)
    for x in range(20, WIDTH, 150):
        pen.box(WHITE, x, 712, x + 80, 720)


def _farm(pen: Pen, rng: Random) -> None:
    _land(pen, rng, "#a5cd85", 420, 34)
    _land(pen, rng, "#d9cc6a", 475, 22)
    for _ in range(7):
        tree = pen.at(rng.uniform(0, WIDTH), 535, rng.uniform(0.6, 1))
        tree.box(WOOD, -7, -70, 7, 20)
        for x, y in ((-30, -80), (30, -82), (0, -116)):
            tree.oval(mix("#2f7d45", "#4f9c4d", rng.random()), x, y, 40)
    _land(pen, rng, "#7fbb5a", 530, 12)
    for x in range(10, WIDTH, 52):
        pen.box(WHITE, x, 538, x + 7, 586)
    for y in (548, 568):
        pen.box(WHITE, 0, y, WIDTH, y + 5)
    _land(pen, rng, "#66a94c", 660, 24)


def _tulips(pen: Pen, rng: Random) -> None:
    _land(pen, rng, "#8cc269", 470, 6)
    pen.box("#3f8445", 0, 530, WIDTH, HEIGHT)
    colours = rng.sample(("#e8384f", "#ffd23f", "#f58fb8", "#9a5fd0", "#ff8a2b"), 5)
    for row, y in enumerate((552, 574, 604, 646, 706)):
        size = 0.28 + (y - 540) / 240
        for column in range(int(WIDTH / (42 * size)) + 2):
            tulip = pen.at(column * 42 * size + rng.uniform(-4, 4), y + rng.uniform(-5, 5), size)
            tulip.box("#2a6535", -2, 0, 2, 45)
            tulip.shape(
                colours[row],
                *curve(-15, -30, -22, 6, 0, 6),
                *curve(0, 6, 22, 6, 15, -30),
                7,
                -20,
                0,
                -33,
                -7,
                -20,
            )
    _land(pen, rng, "#d8c59a", 748, 5)


def _desert(pen: Pen, rng: Random) -> None:
    for x in (rng.uniform(100, 300), rng.uniform(880, 1100)):
        mesa = pen.at(x, 490, rng.uniform(0.8, 1.25))
        mesa.shape("#c06a45", -190, 0, -105, -85, -92, -170, 70, -170, 88, -90, 190, 0)
        mesa.faint(0.2).shape(DARK, 30, -170, 70, -170, 88, -90, 190, 0, 60, 0)
    for depth, level in enumerate((455, 520, 600, 690)):
        _land(pen, rng, mix("#dc9550", "#f7d795", depth / 3), level, 28)


def _reef(pen: Pen, rng: Random) -> None:
    for x in range(100, WIDTH, 240):
        pen.faint(0.07).shape("white", x, 0, x + 80, 0, x - 20, HEIGHT, x - 220, HEIGHT)
    _land(pen, rng, "#175588", 640, 34)
    _land(pen, rng, "#cdbd8c", 735, 14)
    for x in range(20, WIDTH, 75):
        plant = pen.at(x + rng.uniform(-20, 20), rng.uniform(745, 790), rng.uniform(0.6, 1.25))
        colour = rng.choice((*BRIGHT[:2], "#f58fb8", "#9a5fd0", "#2fae7c"))
        for reach, height in ((-56, -75), (-28, -118), (4, -140), (32, -110), (58, -70)):
            plant.line(colour, 13, *curve(0, 0, reach, -25, reach, height * rng.uniform(0.8, 1.1)))
    for _ in range(28):
        pen.faint(0.45).ring(
            "white", rng.uniform(0, WIDTH), rng.uniform(20, 600), rng.uniform(4, 12), 1.5
        )


#: How each setting is drawn, and the x, y and size of each thing in it, from back to front.
_SETTINGS: dict[
    str, tuple[Callable[[Pen, Random], None], dict[str, tuple[float, float, float]]]
] = {
    "beach": (
        _beach,
        {
            "birds": (880, 210, 1),
            "sailboat": (680, 505, 0.9),
            "palm": (230, 730, 1.4),
            "umbrella": (930, 730, 1.15),
        },
    ),
    "coast": (
        _coast,
        {"birds": (290, 210, 1.1), "sailboat": (310, 630, 1.3), "lighthouse": (960, 535, 1.1)},
    ),
    "lake": (
        _lake,
        {
            "balloon": (900, 190, 1),
            "sailboat": (600, 595, 0.85),
            "cabin": (230, 735, 1.15),
            "tent": (960, 750, 1.05),
        },
    ),
    "winter": (
        _winter,
        {"birds": (850, 140, 1), "cabin": (330, 675, 1.3), "snowman": (870, 750, 1.15)},
    ),
    "skyline": (
        _skyline,
        {"balloon": (860, 150, 0.95), "bridge": (600, 650, 1), "sailboat": (560, 770, 0.95)},
    ),
    "street": (
        _street,
        {"bus": (300, 700, 1.15), "bicycle": (1030, 660, 1), "car": (720, 780, 1.15)},
    ),
    "farm": (
        _farm,
        {
            "balloon": (900, 200, 1.1),
            "barn": (240, 630, 1.2),
            "tractor": (980, 705, 1.1),
            "sheep": (580, 730, 1.15),
        },
    ),
    "tulips": (
        _tulips,
        {
            "birds": (620, 290, 0.85),
            "balloon": (960, 220, 1.15),
            "windmill": (270, 528, 1.1),
            "bicycle": (860, 785, 1.4),
        },
    ),
    "desert": (
        _desert,
        {
            "balloon": (880, 190, 1.1),
            "tent": (620, 635, 0.85),
            "cactus": (210, 745, 1.3),
            "car": (930, 760, 1.15),
        },
    ),
    "reef": (
        _reef,
        {"jellyfish": (980, 230, 1.15), "fish": (240, 320, 1.15), "turtle": (620, 430, 1.25)},
    ),
}
