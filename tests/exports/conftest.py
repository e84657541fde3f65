import pytest

from arguendo_exports import ReadOptions, read


@pytest.fixture
def saved(tmp_path):
    """Save text or bytes under a name, exactly as given."""

    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def parse(saved):
    """The documents in a file of this name and content."""
    return lambda name, content, **options: list(read(saved(name, content), ReadOptions(**options)))
