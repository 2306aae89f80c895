import pytest

from scoring.errors import InputError
from scoring.read.text.source import Source

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
# Left to itself, charset-normalizer refuses or misreads several of these.
WESTERN = [
    "0 0 Zürich 1\r\n",
    "id\ttags\r\np2\t5€ bw\r\n",
    "sea\n°C\n",
    "Zürich",
    "0 Q0 ÉTÉÉTÉÉTÉ 1 1.5 s\n",
]


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1252"])
@pytest.mark.parametrize("text", WESTERN)
@pytest.mark.parametrize("plain_lines", [0, 40_000])
def test_short_files_and_late_letters(save, text, encoding, plain_lines):
    text = "p1 0 sea 1\n" * plain_lines + text
    source = Source(save(text.encode(encoding)))
    assert source.read_text() == "".join(source.lines()) == text
    assert source.legacy_encoding == (encoding if encoding == "cp1252" else None)


@pytest.mark.parametrize("encoding", UNICODE)
@pytest.mark.parametrize("shift", range(4))
def test_a_character_may_lie_across_two_chunks(save, encoding, shift):
    text = "x" * shift + "p,🌊\np,😀\n" * 40_000
    assert Source(save(text.encode(encoding))).read_text() == text


@pytest.mark.parametrize("padding", [b"", b" "])
def test_text_in_no_known_encoding_does_not_pass_for_utf16(save, padding):
    with pytest.raises(InputError, match=r"line 2: .* Save it again as UTF-8"):
        Source(save(b"photo_id,tag\np,\x81a\n" + padding)).read_text()


def test_utf16_that_is_cut_off_is_refused_at_its_line(save):
    with pytest.raises(InputError, match="line 3: the text is cut off"):
        Source(save("photo_id,tag\np,sea\nq,sun".encode("utf-16")[:-1])).read_text()
