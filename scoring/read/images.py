"""Decodes an image file as assessors and models see it: upright, sRGB, with no metadata."""

import io
import threading
import warnings
from contextlib import nullcontext, suppress
from functools import cache
from pathlib import Path
from typing import IO, NamedTuple

from PIL import ExifTags, Image, ImageCms, ImageMath, PngImagePlugin, UnidentifiedImageError

from scoring.errors import InputError

MAX_BYTES = 1_000_000_000
MAX_PIXELS = 120_000_000
MAX_PNG_METADATA = 100_000_000
#: The longer side of a display copy, at most.
DISPLAY_SIDE = 2048

# JPEG decodes several times faster at 1/2, 1/4 or 1/8 scale. Settling for a little less than
# DISPLAY_SIDE lets a phone's 4,032 pixels take that route.
_DRAFT_SHARE = 1800 / DISPLAY_SIDE
# Larger images take turns, so that a pool of threads needs the memory of one of them.
_LARGE_PIXELS = 30_000_000
_large_image = threading.Lock()

_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_HEIC_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")
_SRGB_NAMES = ("sRGB IEC61966-2.1", "sRGB built-in")
_TOO_MANY_PIXELS = (
    f"the image has more than {MAX_PIXELS // 1_000_000} megapixels. Save a smaller copy."
)

# These are process-wide, and changing them per call would not be thread-safe. Pillow warns of large
# images, which are checked here, and of damaged metadata, which is dropped here.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
# Pillow would refuse more than 1 MB in one piece, and Photoshop's history is often larger.
PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY = MAX_PNG_METADATA
warnings.filterwarnings("ignore", module=r"PIL\.")


class DisplayImage(NamedTuple):
    data: bytes
    #: Without a dot.
    extension: str
    width: int
    height: int


def display_copy(path: Path, *, name: str | None = None) -> DisplayImage:
    """A JPEG of the file's first picture. Any thread may call this; errors call the file `name`.

    Transparent parts become white, so that the light and the dark theme show the same picture.
    """
    try:
        if not path.is_file():
            raise InputError("the image file is missing. Add it, or correct its path.")
        if path.stat().st_size > MAX_BYTES:
            raise InputError(
                f"the image is larger than {MAX_BYTES // 1_000_000:,} MB. Save a smaller copy."
            )
        with path.open("rb") as file:
            picture = decode(file, DISPLAY_SIDE)
    except InputError as error:
        raise InputError(error.problem, file=name or path.name) from None
    except OSError as error:
        raise InputError(
            f"the image cannot be opened: {error.strerror}.", file=name or path.name
        ) from None
    # Saving would carry a comment or an XMP packet over from here.
    picture.info.clear()
    output = io.BytesIO()
    picture.save(output, "JPEG", quality=88)
    return DisplayImage(output.getvalue(), "jpg", *picture.size)


@cache
def _formats() -> tuple[str, ...]:
    """The decoders that may see a user's file.

    Pillow has many more, one of which starts Ghostscript.
    """
    Image.init()
    with suppress(ImportError):
        import pillow_heif

        pillow_heif.register_heif_opener()
    return tuple(
        name
        for name in ("JPEG", "PNG", "WEBP", "GIF", "AVIF", "HEIF", "TIFF", "BMP")
        if name in Image.OPEN
    )


def decode(file: IO[bytes], side: int) -> Image.Image:
    """The file's first picture in RGB, at most `side` pixels long. Any thread may call this."""
    start = file.read(12)
    try:
        image = Image.open(file, formats=_formats())
        pixels = image.width * image.height
        if pixels > MAX_PIXELS:
            raise InputError(_TOO_MANY_PIXELS)
        with _large_image if pixels > _LARGE_PIXELS else nullcontext():
            return _prepare(image, side)
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise InputError(_TOO_MANY_PIXELS) from None
    except MemoryError:
        raise InputError(
            "there is not enough memory to read the image. Save a smaller copy."
        ) from None
    except UnidentifiedImageError:
        if start[4:8] == b"ftyp" and start[8:] in _HEIC_BRANDS and "HEIF" not in _formats():
            raise InputError(
                'HEIC images need the optional extra "heic". '
                'Install "tagpool[heic]", or save the image as JPEG.'
            ) from None
        other = "this is not a JPEG, PNG, WebP, GIF, AVIF, HEIC, TIFF or BMP image"
        cause = other if start else "the file is empty"
        raise InputError(f"{cause}. Save the picture again as JPEG or PNG.") from None
    except Exception as error:  # Pillow's decoders raise many types on damaged data.
        if "MAX_TEXT" in str(error):
            raise InputError(
                f"the image has more than {MAX_PNG_METADATA // 1_000_000} MB of metadata. "
                "Save it again without that."
            ) from None
        raise InputError("the image is damaged or cut off. Copy or download it again.") from error


def _prepare(image: Image.Image, side: int) -> Image.Image:
    scale = _DRAFT_SHARE * side / max(image.size)
    if scale < 1:
        image.draft(None, (max(1, int(image.width * scale)), max(1, int(image.height * scale))))
    image.load()
    # Read after loading, since the TIFF decoder turns the picture itself and then removes the tag.
    turn, profile = _turn(image), image.info.get("icc_profile")
    picture = _eight_bit(image)
    picture.thumbnail((side, side))
    if picture.mode in ("RGBA", "LA"):
        colours = _srgb(picture.convert(picture.mode[:-1]), profile)
        picture = Image.composite(
            colours, Image.new("RGB", picture.size, "white"), picture.getchannel("A")
        )
    else:
        picture = _srgb(picture, profile)
    return picture if turn is None else picture.transpose(turn)


def _turn(image: Image.Image) -> Image.Transpose | None:
    try:
        return _UPRIGHT.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # Damaged EXIF data is no reason to refuse a sound picture.
        return None


def _eight_bit(image: Image.Image) -> Image.Image:
    """The picture as L, LA, RGB, RGBA or CMYK, which resample well."""
    if image.mode.startswith(("I", "F")):
        return _eight_bit_grey(image)
    if image.mode == "LAB":
        lab, srgb = ImageCms.createProfile("LAB"), ImageCms.createProfile("sRGB")
        return ImageCms.buildTransform(lab, srgb, "LAB", "RGB").apply(image)
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    if image.has_transparency_data:
        mode += "A"
    return image if image.mode in (mode, "CMYK") else image.convert(mode)


def _eight_bit_grey(image: Image.Image) -> Image.Image:
    """Scales deep grey values, which Pillow's own conversion would clip to white."""
    values = image if image.mode == "F" else image.convert("I")
    brightest = values.getextrema()[1]
    assert not isinstance(brightest, tuple)
    # Programs also store values of 0 to 1 or 0 to 255 in deep files; on the full scale those would
    # be all black.
    white = next((top for top in (1, 255, 65535) if brightest <= top), brightest)
    grey = values.point(lambda value: value * (255 / white) + 0.5).convert("L")
    if (clear := image.info.get("transparency")) is not None:
        grey.info.clear()
        opaque = ImageMath.lambda_eval(lambda a: (a["values"] != clear) * 255, values=values)
        grey.putalpha(opaque.convert("L"))
    return grey


def _srgb(picture: Image.Image, profile: bytes | None) -> Image.Image:
    if profile:
        # As in a browser, a profile that is damaged or does not fit the picture is ignored.
        with suppress(OSError, ValueError, TypeError, ImageCms.PyCMSError):
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            if source.profile.profile_description not in _SRGB_NAMES:
                return ImageCms.buildTransform(
                    source, ImageCms.createProfile("sRGB"), picture.mode, "RGB"
                ).apply(picture)
    return picture if picture.mode == "RGB" else picture.convert("RGB")
