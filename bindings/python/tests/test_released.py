"""What each release pickled opens whole, and answers as it did."""

import pickle

import numpy as np
import pytest
import released
from numpy.testing import assert_allclose
from sklearn.base import clone

CASES = {
    f"{path.stem} {name}": case
    for path in released.FOLDER.glob("*.pickle")
    for name, case in pickle.loads(path.read_bytes()).items()
}

# scikit-learn notes its own version in every estimator.
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


def test_the_first_release_is_kept():
    assert "0.1.0 mixture" in CASES


@pytest.mark.parametrize("name", CASES)
def test_a_released_pickle_answers_as_it_did(name):
    saved, key, ask, expected = CASES[name]
    opened = pickle.loads(saved)
    for each in opened, pickle.loads(pickle.dumps(opened)):
        answers = ask(each, key)
        for what, value in expected.items():
            answer = np.asarray(answers[what]).tolist()
            if np.asarray(value).dtype.kind == "f":
                assert_allclose(answer, value, rtol=1e-8, atol=1e-10, err_msg=what)
            else:
                assert answer == value, what
        assert str(each)
    if key in ("rows", "frame", "holes", "gram"):
        assert clone(opened).fit(released.inputs()[key]).n_rows_ == len(released.ROWS)
