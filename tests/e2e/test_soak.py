import pytest

from tests.e2e.soak import Soak

pytestmark = pytest.mark.label_studio


def test_nothing_is_lost_while_each_part_is_killed(executable, new_home, tiny_settings, tmp_path):
    sizes = {"tasks": 80, "annotations": 60, "faults": 4}
    figures = Soak(executable, new_home, tmp_path / "site", tiny_settings, **sizes).run()
    print(figures)
    assert not any(figures["wrong"].values()), figures
    assert figures["opened with a prediction"]
