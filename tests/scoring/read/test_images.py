import io
import random
import struct
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms, PngImagePlugin

from scoring.errors import InputError
from scoring.read import images
from scoring.read.images import display_copy
from tests.capped import run_capped

RED, BLUE, WHITE = (220, 30, 30), (30, 30, 220), (255, 255, 255)


def shown(path):
    copy = display_copy(path)
    picture = Image.open(io.BytesIO(copy.data))
    assert (picture.format, picture.mode, picture.size) == (
        "JPEG",
        "RGB",
        (copy.width, copy.height),
    )
    return picture


def saved(tmp_path, picture, name, **options):
    picture.save(tmp_path / name, **options)
    return tmp_path / name


def colour(*values):
    return pytest.approx(values, abs=6)


def distance(a, b):
    return np.abs(np.asarray(a, float) - np.asarray(b, float)).mean()


@pytest.mark.parametrize("orientation", range(9))
def test_every_orientation_shows_upright(reference, orientation):
    upright = Image.open(reference / "images/Landscape_1.jpg")
    assert distance(shown(reference / f"images/Landscape_{orientation}.jpg"), upright) < 5


@pytest.mark.parametrize("extension", ["jpg", "png", "webp", "tiff", "avif"])
def test_a_turned_picture_is_turned_back_once_in_every_format(tmp_path, extension):
    picture = Image.new("RGB", (80, 40), BLUE)
    picture.paste(RED, (0, 0, 40, 40))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    result = shown(saved(tmp_path, picture, f"a.{extension}", exif=exif))
    assert result.size == (40, 80)
    assert result.getpixel((20, 10)) == colour(*RED)


def test_no_reference_image_keeps_metadata(reference):
    pytest.importorskip("pillow_heif")
    with_gps = 0
    for path in (reference / "images").iterdir():
        if not path.name.startswith("LICENSE"):
            assert [marker for marker, _ in shown(path).applist] == ["APP0"]
            with Image.open(path) as original:
                with_gps += bool(original.getexif().get_ifd(ExifTags.IFD.GPSInfo))
    assert with_gps >= 2


def test_comments_and_xmp_are_gone(tmp_path):
    path = saved(
        tmp_path, Image.new("RGB", (9, 9)), "a.jpg", comment=b"SECRET", xmp=b"<x>SECRET</x>"
    )
    assert path.read_bytes().count(b"SECRET") == 2
    assert b"SECRET" not in display_copy(path).data


def test_a_wide_gamut_profile_is_applied(reference, tmp_path):
    pillow_heif = pytest.importorskip("pillow_heif")
    display_p3 = pillow_heif.open_heif(reference / "images/IMG_5195.HEIC").info["icc_profile"]
    # sRGB's pure red, in Display P3.
    path = saved(
        tmp_path, Image.new("RGB", (16, 16), (234, 51, 35)), "a.png", icc_profile=display_p3
    )
    assert shown(path).getpixel((8, 8)) == colour(255, 0, 0)


@pytest.mark.parametrize(
    "profile", [b"rubbish", ImageCms.ImageCmsProfile(ImageCms.createProfile("LAB")).tobytes()]
)
def test_an_unfit_profile_is_ignored(tmp_path, profile):
    path = saved(tmp_path, Image.new("RGB", (16, 16), RED), "a.jpg", icc_profile=profile)
    assert shown(path).getpixel((8, 8)) == colour(*RED)


@pytest.mark.parametrize(
    ("mode", "value", "name", "options", "expected"),
    [
        ("CMYK", (0, 255, 255, 0), "a.jpg", {}, (255, 0, 0)),
        ("I;16", 32768, "a.png", {}, (128, 128, 128)),
        ("I;16B", 16384, "a.tiff", {}, (64, 64, 64)),
        ("I;16", 200, "a.png", {}, (200, 200, 200)),
        ("I;16", 300, "a.png", {"transparency": 300}, WHITE),
        ("F", 0.25, "a.tiff", {}, (64, 64, 64)),
        ("LAB", (137, 128, 128), "a.tiff", {}, (128, 128, 128)),
        ("1", 1, "a.bmp", {}, WHITE),
        ("RGBA", (0, 0, 0, 0), "a.png", {}, WHITE),
        ("RGBA", (255, 0, 0, 128), "a.png", {}, (255, 127, 127)),
        ("LA", (0, 128), "a.png", {}, (127, 127, 127)),
        ("RGB", (1, 2, 3), "a.png", {"transparency": (1, 2, 3)}, WHITE),
        ("P", 0, "a.gif", {"transparency": 0}, WHITE),
    ],
)
def test_colours_of_every_mode(tmp_path, mode, value, name, options, expected):
    path = saved(tmp_path, Image.new(mode, (16, 16), value), name, **options)
    assert shown(path).getpixel((8, 8)) == colour(*expected)


@pytest.mark.parametrize(
    ("size", "expected"),
    [((4032, 3024), (2016, 1512)), ((2000, 3000), (1365, 2048)), ((9000, 1), (2048, 1))],
)
def test_large_pictures_shrink(tmp_path, size, expected):
    assert shown(saved(tmp_path, Image.new("RGB", size, RED), "a.jpg")).size == expected


def test_without_the_extra_heic_names_it(reference, monkeypatch):
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    monkeypatch.delitem(Image.OPEN, "HEIF", raising=False)
    monkeypatch.setattr(images, "_formats", images._formats.__wrapped__)
    with pytest.raises(InputError, match=r"IMG_5195.HEIC: .*tagpool\[heic\]"):
        display_copy(reference / "images/IMG_5195.HEIC")


def test_bad_files_are_named_with_their_cause(tmp_path):
    whole = saved(tmp_path, Image.effect_noise((200, 200), 50), "whole.jpg").read_bytes()
    for content, cause in [
        (b"", "empty"),
        (b"<svg xmlns='http://www.w3.org/2000/svg'/>", "not a JPEG"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not a JPEG"),
        (whole[: len(whole) // 2], "cut off"),
    ]:
        (tmp_path / "a.jpg").write_bytes(content)
        with pytest.raises(InputError, match=f"^shown.jpg: .*{cause}"):
            display_copy(tmp_path / "a.jpg", name="shown.jpg")
    with pytest.raises(InputError, match="missing"):
        display_copy(tmp_path / "absent.jpg")


def test_threads_give_the_same_copies(reference):
    paths = [
        path
        for path in (reference / "images").iterdir()
        if path.suffix in (".jpg", ".png", ".webp", ".avif")
    ]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(display_copy, paths)) == [display_copy(path) for path in paths]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
def test_100_megapixels_pass(tmp_path, name):
    assert shown(saved(tmp_path, Image.new("L", (12_000, 8_400), 90), name)).size == (2048, 1434)


@pytest.mark.slow
@pytest.mark.parametrize("side", [11_000, 60_000])
def test_too_many_pixels_are_refused_before_decoding(tmp_path, side):
    png = bytearray(saved(tmp_path, Image.new("RGBA", (1, 1)), "a.png").read_bytes())
    png[16:24] = struct.pack(">II", side, side)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    (tmp_path / "a.png").write_bytes(png)
    assert "more than 120 megapixels" in run_capped(
        "scoring.read.images:display_copy", tmp_path / "a.png"
    )


def test_too_many_bytes_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(images, "MAX_BYTES", 100)
    with pytest.raises(InputError, match="larger than"):
        display_copy(saved(tmp_path, Image.new("RGB", (9, 9)), "a.jpg"))


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning")
@pytest.mark.parametrize("extension", ["jpg", "png", "gif", "webp", "tiff", "bmp", "avif"])
def test_damaged_images_are_shown_or_refused(tmp_path, extension, monkeypatch):
    monkeypatch.setattr(images, "MAX_PIXELS", 1_000_000)
    rng = random.Random(extension)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    picture = Image.frombytes("RGB", (12, 8), rng.randbytes(288))
    path = saved(tmp_path, picture, f"a.{extension}", exif=exif)
    whole, refused = path.read_bytes(), 0
    for _ in range(150):
        data = bytearray(whole)
        for _ in range(rng.randint(1, 4)):
            data[rng.randrange(len(data))] = rng.randrange(256)
        path.write_bytes(data[: rng.choice([None, None, rng.randrange(len(data))])])
        try:
            shown(path)
        except InputError:
            refused += 1
    assert 0 < refused < 150


@pytest.mark.parametrize("kind", ["iTXt", "zTXt"])
def test_a_png_with_megabytes_of_metadata(tmp_path, monkeypatch, kind):
    metadata = PngImagePlugin.PngInfo()
    add = metadata.add_itxt if kind == "iTXt" else metadata.add_text
    add("XML:com.adobe.xmp", "<history/>" * 300_000, zip=True)
    path = saved(tmp_path, Image.new("RGB", (30, 20), "red"), "a.png", pnginfo=metadata)
    assert shown(path).size == (30, 20)
    monkeypatch.setattr(PngImagePlugin, "MAX_TEXT_CHUNK", 1000)
    with pytest.raises(InputError, match="MB of metadata"):
        display_copy(path)
