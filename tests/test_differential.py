import pytest

from tests.differential import check, passed

# In two, merging equal leaves drops a category set. In the third, a scaler takes some rows past float32.
ONCE_WRONG = [1138, 1264, 6740]


@pytest.mark.parametrize("seed", [*range(16), *ONCE_WRONG])
def test_every_target_agrees_with_the_source(seed):
    report = check(seed)
    assert passed(report), report
