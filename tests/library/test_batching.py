from hypothesis import given, settings
from hypothesis import strategies as st

from arguendo.batching import batches, by_length


def test_a_batch_takes_what_fits_and_an_oversized_item_goes_alone():
    parts = batches([2, 3, 9, 1, 4, 1], int, lambda load: load.total <= 5)
    assert list(parts) == [[2, 3], [9], [1, 4], [1]]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("ab", min_size=1, max_size=60)))
def test_batches_by_length_hold_each_input_once_with_little_padding(inputs):
    parts = list(by_length(inputs, 48))
    assert sorted(one for part in parts for one in part) == sorted(set(inputs))
    for part in (part for part in parts if len(part) > 1):
        padded = len(part) * max(map(len, part))
        assert padded <= 48 and padded - sum(map(len, part)) <= 4
