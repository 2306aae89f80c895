import pytest

from scoring.support.filenames import file_stems, safe_upload_name


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("vote+.csv", "vote+.csv"),
        ("..", "upload"),
        ("a\\b:c.jpg", "a_b_c.jpg"),
        ("NUL.txt", "_NUL.txt"),
        ("con.run.gz", "_con.run.gz"),
        ("東" * 99 + ".jpg", "東" * 53 + ".jpg"),
    ],
)
def test_upload_names_are_safe_on_any_system(given, kept):
    assert safe_upload_name(given) == kept


def test_stems_keep_what_is_harmless_before_an_ending():
    names = ["v1.", "my run", "a\x7fb", "100%"]
    assert list(file_stems(names).values()) == ["v1.", "my run", "a%7Fb", "100%"]
