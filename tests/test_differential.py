import pytest

from tests.differential import check, passed

# In these, merging equal leaves drops a category set.
ONCE_WRONG = [1138, 1264]


@pytest.mark.parametrize("seed", [*range(16), *ONCE_WRONG])
def test_every_target_agrees_with_the_source(seed):
    report = check(seed)
    assert passed(report), report
