"""Models pass between Python and the language whose relay program GEOMEXP_RELAY runs.

`RELAY ROWS N D OWN MODEL...` reads N x D doubles, and saves to OWN its mixture of them from seed 7.
For each MODEL it writes MODEL.labels, what it predicts as int32 from 0, and saves MODEL.again.
"""

import os
import shlex
import subprocess
from pathlib import Path

import numpy as np
from numpy.testing import assert_array_equal

import geomexp
from geomexp._arrays import Array


def test_models_go_there_and_back(scatter: Array, tmp_path: Path) -> None:
    estimators = [
        geomexp.KMeans(4, scale="power", trim=0.05, random_state=1),
        geomexp.GeometricExpectileClustering(4, n_components=2, random_state=1),
        geomexp.KernelKMeans(3, "neighbors", random_state=1),
        geomexp.KernelGeometricExpectileClustering(3, n_landmarks=20, random_state=1),
        geomexp.ExpectileMixture(2, random_state=1),
    ]
    paths = [tmp_path / type(estimator).__name__ for estimator in estimators]
    for estimator, path in zip(estimators, paths):
        geomexp.save_model(estimator.fit(scatter[:150]), path)
    rows, own = tmp_path / "rows", tmp_path / "own"
    scatter.tofile(rows)

    arguments = map(str, (rows, *scatter.shape, own, *paths))
    subprocess.run([*shlex.split(os.environ["GEOMEXP_RELAY"]), *arguments], check=True)

    for estimator, path in zip(estimators, paths):
        assert_array_equal(np.fromfile(f"{path}.labels", np.int32), estimator.predict(scatter))
        again = geomexp.load_model(f"{path}.again")
        assert type(again) is type(estimator)
        assert_array_equal(again.transform(scatter), estimator.transform(scatter))
    ours = geomexp.ExpectileMixture(3, random_state=7).fit(scatter)
    assert_array_equal(geomexp.load_model(own).transform(scatter), ours.transform(scatter))
