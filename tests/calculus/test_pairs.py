"""A short run of the generator that `make keys` runs at length."""

import pairs
import pytest


@pytest.mark.parametrize("seed", ["first", "second"])
def test_keys_where_two_features_meet_agree_with_each_other(seed):
    hunt = pairs.Hunt().run(200, seed)
    assert hunt.counts["relations checked"] and not hunt.faults
