"""The things in a demo picture. Each stands on the pen's origin, or floats around it."""

from math import cos, pi, sin
from random import Random

from judging.demo.pen import Pen, curve, mix

RED, WHITE, DARK = "#d8433b", "#fbf8f1", "#2b2f3a"
WOOD, LAMP, GLASS = "#7a5236", "#ffd873", "#bfe4f2"
BRIGHT = ("#e8503f", "#f5a623", "#2a9d8f", "#3b7dd8", "#d9569b")


def palm(pen: Pen, rng: Random) -> None:
    pen.shape(WOOD, *curve(-16, 0, -20, -190, 38, -340), *curve(52, -340, 4, -190, 16, 0))
    for x, y in (
        (-165, 55),
        (-150, -35),
        (-70, -95),
        (60, -100),
        (150, -40),
        (165, 60),
        (-85, 100),
        (90, 105),
    ):
        leaf = curve(0, 0, x * 0.6, y * 0.4 - 75, x, y) + curve(x, y, x * 0.45, y * 0.4 - 8, 0, 0)
        pen.at(45, -340).shape(mix("#1f7a45", "#55b35a", rng.random()), *leaf)
    for x, y in ((33, -330), (56, -328), (44, -316)):
        pen.oval("#523620", x, y, 12)


def umbrella(pen: Pen, rng: Random) -> None:
    pen.shape(rng.choice(BRIGHT), 25, -12, 150, -12, 180, 26, 40, 26)
    pen.line(WOOD, 7, 0, 0, 0, -228)
    colour = rng.choice(BRIGHT)
    for stripe, across in enumerate((135, 92, 34)):
        pen.dome(WHITE if stripe % 2 else colour, 0, -145, across, 75)


def sailboat(pen: Pen, rng: Random) -> None:
    pen.faint(0.2).oval(DARK, 0, 3, 105, 8)
    pen.line(WOOD, 5, 0, -25, 0, -225)
    pen.shape(WHITE, *curve(-6, -215, -75, -130, -92, -44), -6, -44)
    pen.shape(rng.choice(BRIGHT), *curve(6, -195, 70, -125, 84, -44), 6, -44)
    pen.shape(RED, 2, -228, 30, -219, 2, -210)
    pen.shape("#7e2f2b", -102, -32, 112, -32, 76, 0, -80, 0)
    pen.line(WHITE, 5, -100, -31, 109, -31)


def lighthouse(pen: Pen, rng: Random) -> None:
    if pen.darkness:
        pen.glowing(0.25).shape(LAMP, 0, -325, -1100, -470, -1100, -240)
    for band in range(5):
        low, high, y = 52 - band * 4, 48 - band * 4, band * -58
        pen.shape(RED if band % 2 else WHITE, -low, y, low, y, high, y - 58, -high, y - 58)
    pen.box(DARK, -13, -42, 13, 0, 5)
    pen.glowing().box(LAMP, -24, -346, 24, -300)
    pen.box(DARK, -46, -302, 46, -288, 3)
    pen.shape(RED, -36, -346, 36, -346, 0, -384)


def birds(pen: Pen, rng: Random) -> None:
    for x, y in ((-130, 20), (-40, -45), (20, 40), (100, -20), (170, 50)):
        bird = pen.at(x, y + rng.uniform(-15, 15), rng.uniform(0.7, 1.2))
        for wing in (-1, 1):
            bird.at(0, 0, 1, wing).shape(
                DARK, *curve(0, 0, 16, -34, 46, -12), *curve(46, -12, 18, -20, 0, 10)
            )


def balloon(pen: Pen, rng: Random) -> None:
    colours = rng.choice(BRIGHT), WHITE
    for side in (-1, 1):
        pen.line(DARK, 2, side * 20, 85, side * 14, 118)
    for stripe, width in enumerate((1, 0.68, 0.26)):
        pen.dome(colours[stripe % 2], 0, -30, 88 * width, 84)
        sides = curve(88 * width, -31, 86 * width, 25, 22 * width, 86)
        pen.shape(
            colours[stripe % 2], *sides, *curve(-22 * width, 86, -86 * width, 25, -88 * width, -31)
        )
    pen.box(WOOD, -18, 114, 18, 140, 4)


def tent(pen: Pen, rng: Random) -> None:
    colour = rng.choice(BRIGHT[:2])
    pen.shape(mix(colour, DARK, 0.25), -40, -150, -130, -140, -190, -8, -40, 0)
    pen.shape(colour, -130, 0, -40, -150, 55, 0)
    pen.glowing().shape(LAMP if pen.darkness else DARK, -72, 0, -40, -105, -6, 0)
    pen.glowing(0.15).oval(LAMP, 125, -24, 62)
    pen.line(WOOD, 11, 95, 8, 155, -4)
    pen.line(WOOD, 11, 95, -4, 155, 8)
    for flame, size in (("#f0642d", 1), (LAMP, 0.55)):
        pen.glowing().at(125, -2, size).shape(
            flame, *curve(0, 0, -48, -14, 2, -76), *curve(2, -76, 46, -14, 0, 0)
        )


def cabin(pen: Pen, rng: Random) -> None:
    pen.box("#6c6f78", 48, -205, 76, -130)
    for puff in range(3):
        pen.faint(0.4).oval(WHITE, 66 + puff * 17, -224 - puff * 30, 12 + puff * 5)
    pen.shape("#9a6238", -110, 0, -110, -110, 0, -195, 110, -110, 110, 0)
    for y in range(-108, 0, 18):
        pen.line(WOOD, 3, -109, y, 109, y)
    pen.line("#4a3328", 20, -130, -100, 0, -200, 130, -100)
    pen.box("#4a3328", -74, -82, -28, 0)
    pen.glowing().box(LAMP, 14, -86, 76, -36)
    pen.line("#4a3328", 4, 45, -86, 45, -36)
    pen.line("#4a3328", 4, 14, -61, 76, -61)


def snowman(pen: Pen, rng: Random) -> None:
    for side in (-1, 1):
        pen.line(WOOD, 6, side * 45, -165, side * 115, -200, side * 128, -226)
    for y, radius in ((-62, 76), (-158, 56), (-236, 41)):
        pen.oval("#b4c8de", 0, y, radius)
        pen.oval("white", 4, y - 3, radius - 5)
    for x, y in ((-12, -246), (16, -246), (4, -168), (4, -140), (4, -84)):
        pen.oval(DARK, x, y, 5)
    pen.shape("#f07f23", 2, -238, 52, -228, 2, -225)
    pen.line(rng.choice(BRIGHT), 16, 32, -202, 0, -197, -32, -202, -38, -150)
    pen.box(DARK, -46, -274, 46, -264, 4)
    pen.box(DARK, -28, -320, 28, -270, 4)


def _wheels(pen: Pen, radius: float, *places: float) -> None:
    for x in places:
        pen.oval("#1c1e26", x, -radius, radius)
        pen.oval("#d5d8de", x, -radius, radius * 0.45)


def car(pen: Pen, rng: Random) -> None:
    colour = rng.choice(BRIGHT)
    pen.shape(colour, -108, -72, -72, -128, 42, -128, 88, -72)
    pen.box(colour, -145, -80, 145, -24, 20)
    pen.shape(GLASS, -88, -80, -65, -118, -20, -118, -20, -80)
    pen.shape(GLASS, -10, -80, -10, -118, 36, -118, 68, -80)
    pen.glowing().oval(LAMP, 134, -58, 9)
    _wheels(pen, 28, -85, 85)


def bus(pen: Pen, rng: Random) -> None:
    pen.box(RED, -180, -225, 180, -24, 20)
    for x in range(-164, 150, 56):
        for y in (-205, -118):
            pen.glowing().box(LAMP if pen.darkness else GLASS, x, y, x + 46, y + 44, 6)
    pen.box(WHITE, -180, -144, 180, -134)
    _wheels(pen, 31, -110, 110)


def bicycle(pen: Pen, rng: Random) -> None:
    for x in (-68, 68):
        for spoke in range(10):
            pen.line(
                "#c9ccd4", 1.5, x, -46, x + 42 * cos(spoke * pi / 5), -46 + 42 * sin(spoke * pi / 5)
            )
        pen.ring("#15161c", x, -46, 46, 7)
    pen.line(
        rng.choice(BRIGHT),
        7,
        -30,
        -112,
        -68,
        -46,
        -8,
        -44,
        -30,
        -112,
        46,
        -114,
        -8,
        -44,
        46,
        -114,
        68,
        -46,
    )
    pen.line("#15161c", 6, 46, -114, 40, -140, 18, -144)
    pen.line("#15161c", 10, -46, -123, -18, -123)


def tractor(pen: Pen, rng: Random) -> None:
    colour = rng.choice(("#2f6fc4", "#e8a020"))
    pen.line(DARK, 8, 75, -100, 75, -152)
    pen.box(colour, -20, -108, 122, -42, 12)
    pen.box(colour, -88, -180, 12, -55, 8)
    pen.box(GLASS, -75, -166, 0, -112, 5)
    _wheels(pen, 54, -58)
    _wheels(pen, 32, 86)


def barn(pen: Pen, rng: Random) -> None:
    roof = (-130, -125, -85, -205, 0, -245, 85, -205, 130, -125)
    pen.shape("#b8352e", -122, 0, *roof, 122, 0)
    pen.line("#51392f", 15, *roof)
    pen.line(WHITE, 7, -52, -3, -52, -105, 52, -105, 52, -3, -52, -105, -52, -3, 52, -105)
    pen.box(WHITE, -22, -186, 22, -142)
    pen.box(DARK, -16, -180, 16, -148)


def sheep(pen: Pen, rng: Random) -> None:
    for x, y, size in ((-75, -45, 0.7), (95, -25, 0.8), (-15, 25, 1)):
        one = pen.at(x, y, size, rng.choice((-1, 1)))
        for leg in (-32, -16, 18, 32):
            one.line(DARK, 8, leg, -40, leg, 0)
        one.oval(WHITE, 0, -62, 46, 28)
        for curl in range(10):
            one.oval(WHITE, 44 * cos(curl * pi / 5), -62 + 23 * sin(curl * pi / 5), 18)
        one.oval(DARK, 66, -76, 22, 16)
        one.oval(DARK, 48, -88, 12, 6)
        one.oval(WHITE, 70, -81, 3)


def windmill(pen: Pen, rng: Random) -> None:
    pen.shape("#8a5a3c", -68, 0, -38, -225, 38, -225, 68, 0)
    pen.dome("#45352f", 0, -223, 46, 48)
    pen.box(DARK, -16, -54, 16, 0, 6)
    hub, turn = pen.at(0, -232), rng.uniform(0.4, 1.1)
    for sail in range(4):
        x, y = cos(turn + sail * pi / 2), sin(turn + sail * pi / 2)
        hub.shape(
            WHITE,
            35 * x,
            35 * y,
            175 * x,
            175 * y,
            175 * x - 42 * y,
            175 * y + 42 * x,
            35 * x - 32 * y,
            35 * y + 32 * x,
        )
        hub.line("#45352f", 6, 0, 0, 180 * x, 180 * y)


def cactus(pen: Pen, rng: Random) -> None:
    pen.faint(0.15).oval(DARK, 30, 12, 90, 10)
    for width, colour in ((44, "#2f7d4f"), (8, "#4fa06a")):
        pen.line(colour, width, 0, -5, 0, -300)
        pen.line(colour, width * 0.75, *curve(0, -115, -85, -100, -78, -215))
        pen.line(colour, width * 0.75, *curve(0, -165, 80, -150, 74, -255))


def bridge(pen: Pen, rng: Random) -> None:
    for left in (-900, -300, 300):
        cable = curve(left, -270, left + 300, 90, left + 600, -270)
        pen.line(RED, 6, *cable)
        for x, y in zip(cable[::2], cable[1::2], strict=True):
            pen.line(RED, 2, x, y, x, -70)
        pen.box(RED, left - 13, -285, left + 13, 0)
        pen.box("#7d808a", left - 26, -14, left + 26, 10, 3)
    pen.box("#a22f2a", -900, -76, 900, -58)


def fish(pen: Pen, rng: Random) -> None:
    colour = rng.choice(("#ff8a2b", "#ffd23f"))
    for x, y, size in (
        (-95, -120, 0.65),
        (85, -70, 0.75),
        (-20, 20, 1.2),
        (105, 115, 0.6),
        (-110, 130, 0.7),
    ):
        one = pen.at(x, y, size)
        one.shape(mix(colour, RED, 0.4), -40, 0, -88, -32, -76, 0, -88, 32)
        one.shape(mix(colour, RED, 0.4), -32, -22, -18, -50, 22, -28)
        one.oval(colour, 0, 0, 58, 33)
        one.oval(WHITE, -16, 0, 7, 31)
        one.oval(WHITE, 16, 0, 7, 31)
        one.oval(DARK, 38, -7, 5)


def turtle(pen: Pen, rng: Random) -> None:
    skin = "#9cc47a"
    pen.shape(skin, *curve(70, 5, 60, 100, -25, 112), *curve(-25, 112, 25, 60, 20, 5))
    pen.shape(skin, *curve(-55, 5, -85, 65, -145, 52), *curve(-145, 52, -105, 30, -95, 0))
    pen.line(skin, 34, 85, 0, 130, -14)
    pen.oval(skin, 144, -20, 36, 26)
    pen.oval(DARK, 156, -27, 5)
    pen.oval("#e6d9a0", 0, 2, 110, 20)
    pen.dome("#5d6b34", 0, 0, 112, 88)
    for x, y in ((-68, -22), (-22, -22), (24, -22), (70, -22), (-42, -56), (2, -62), (46, -56)):
        pen.oval("#8a9447", x, y, 19, 14)


def jellyfish(pen: Pen, rng: Random) -> None:
    for x, y, size in ((-45, -50, 1.1), (95, 70, 0.65)):
        one = pen.at(x, y, size)
        for arm in range(-50, 51, 20):
            points = [
                value
                for down in range(0, 170, 6)
                for value in (arm + 9 * sin(down / 18 + arm), down)
            ]
            one.line("#f3b9e2", 4, *points)
        one.dome("#ee8fd0", 0, 0, 72, 76)
        one.faint(0.4).oval("white", -24, -44, 18, 11)
        for frill in range(-60, 61, 24):
            one.oval("#ee8fd0", frill, 0, 12, 9)
