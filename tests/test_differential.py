import pytest

from tests.differential import check, passed


@pytest.mark.parametrize("seed", range(16))
def test_every_target_agrees_with_the_source(seed):
    report = check(seed)
    assert passed(report), report
