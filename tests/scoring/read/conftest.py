import pytest


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a file, exactly as given; or a dict of those to a folder."""

    def write(content, name="file"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict):
            for inner, each in content.items():
                write(each, f"{name}/{inner}")
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
