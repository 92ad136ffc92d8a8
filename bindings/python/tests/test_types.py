"""Frames with categories, text, flags and times, from every library."""

import datetime
import io
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import geomexp
from geomexp import ExpectileMixture, KMeans, metrics

ROW = np.arange(120)
SIDE = ROW % 2 == 1
CUSTOMERS = pd.DataFrame(
    {
        "spend": 10 * SIDE + np.sin(ROW),
        "plan": pd.Categorical(np.where(SIDE, "gold", np.where(ROW % 4, "basic", "free"))),
        "town": np.array(["Aix", "Bonn", "Köln"])[ROW % 3],
        "size": pd.Categorical.from_codes(2 * SIDE, ["small", "middle", "large"], ordered=True),
        "loyal": pd.array(SIDE, "boolean"),
        "joined": pd.Timestamp("2020-01-01", tz="UTC")
        + pd.to_timedelta(400 * SIDE + ROW % 17, "D"),
        "wait": pd.to_timedelta(ROW % 7, "min").as_unit("us"),
    }
)
TYPES = ["continuous", "unordered", "unordered", "ordered", "binary", "datetime", "duration"]


def in_polars(frame):
    made = pl.from_pandas(frame)
    return made.with_columns(
        pl.col("size").cast(pl.String).cast(pl.Enum(frame["size"].cat.categories))
    )


def arrow_backed(frame):
    return pa.table(frame).to_pandas(types_mapper=pd.ArrowDtype)


@pytest.fixture(params=[pd.DataFrame, arrow_backed, in_polars, pa.table])
def library(request):
    return request.param


@pytest.fixture(params=[ExpectileMixture, KMeans])
def method(request):
    return lambda k=2, **options: request.param(k, random_state=1, **options)


def as_lists(frame):
    return pa.table(frame).to_pydict()


def test_a_frame_is_fitted_as_it_comes(library, method):
    fit = method().fit(library(CUSTOMERS))
    other, gold = fit.labels_[:2]
    assert metrics.adjusted_rand_index(fit, SIDE) == 1
    assert fit.column_types_ == dict(zip(CUSTOMERS, TYPES))
    assert_array_equal(fit.row_losses_, method().fit(CUSTOMERS).row_losses_)
    assert {name: own[other] for name, own in fit.level_shares_["plan"].items()} == {
        "basic": 0.5,
        "free": 0.5,
        "gold": 0,
    }
    assert fit.level_shares_["loyal"][True][gold] == 1
    prototypes = as_lists(fit.prototypes_)
    assert type(fit.prototypes_) is type(library(CUSTOMERS))
    assert prototypes["plan"][gold] == "gold" and prototypes["joined"][gold].year == 2021


def test_levels_go_by_name_and_times_by_their_meaning(method):
    recast = CUSTOMERS.assign(
        plan=CUSTOMERS.plan.cat.set_categories(["unused", "gold", "free", "basic"]),
        town=CUSTOMERS.town.astype("category"),
        loyal=CUSTOMERS.loyal.astype(object),
        joined=CUSTOMERS.joined.dt.tz_convert("Asia/Tokyo").dt.as_unit("ns"),
        wait=CUSTOMERS.wait.dt.as_unit("s"),
    )
    fit, file = method(3).fit(CUSTOMERS), io.BytesIO()
    assert_array_equal(method(3).fit(recast).row_losses_, fit.row_losses_)
    geomexp.save_model(fit, file)
    days = recast.assign(joined=CUSTOMERS.joined.dt.date, plan=CUSTOMERS.plan.astype(object))
    for copy in geomexp.load_model(io.BytesIO(file.getvalue())), pickle.loads(pickle.dumps(fit)):
        assert_array_equal(copy.transform(days.iloc[:, ::-1]), fit.transform(CUSTOMERS))
    with pytest.raises(ValueError, match="joined.*dates are needed"):
        fit.predict(CUSTOMERS.assign(joined=1))


def test_a_level_that_the_fit_did_not_see_is_a_hole():
    fit = ExpectileMixture(2).fit(CUSTOMERS)
    new = CUSTOMERS[:3].assign(plan=["trial", "trial", "basic"])
    holed = new.assign(plan=[None, np.nan, "basic"])
    assert_array_equal(fit.score_samples(new), fit.score_samples(holed))
    assert fit.unseen_levels(new) == {"plan": 2, "town": 0, "size": 0, "loyal": 0}
    pd.testing.assert_frame_equal(fit.fill_missing(new), new)
    empty = pd.DataFrame({name: [None] for name in CUSTOMERS})
    assert_allclose(fit.predict_proba(empty)[0], fit.shares_)
    assert fit.fill_missing(empty).plan[0] == "gold"
    with pytest.raises(ValueError, match="plan"):
        ExpectileMixture(2, missing="error").fit(CUSTOMERS).predict(holed)


def test_holes_are_filled_in_each_columns_own_type(library, method):
    holed = library(CUSTOMERS.mask(ROW[:, None] == 2 * np.arange(7) + 1))
    filled = method(missing="allow").fit(holed).fill_missing(holed)
    assert pa.table(filled).schema.types == pa.table(holed).schema.types
    filled, whole = as_lists(filled), as_lists(CUSTOMERS)
    assert all(filled[name] == whole[name] for name in ("plan", "size", "loyal"))
    assert max(np.abs(np.subtract(filled["joined"], whole["joined"]))).days < 17
    assert not any(None in column for column in filled.values())


def test_draws_are_a_frame_like_the_fits(library):
    fit = ExpectileMixture(2, random_state=1).fit(library(CUSTOMERS))
    rows, labels = fit.sample(50)
    assert_array_equal(fit.predict(rows), labels)
    drawn = as_lists(rows)
    assert set(drawn["town"]) == {"Aix", "Bonn", "Köln"} and set(drawn["size"]) == {
        "small",
        "large",
    }
    assert isinstance(drawn["wait"][0], datetime.timedelta) and type(drawn["loyal"][0]) is bool


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_days_and_times_of_day(frame):
    days = [datetime.date(2024, 1, day) for day in (1, 3, 21, 23)]
    times = [datetime.time(hour, 30) for hour in (8, 10, 20, 22)]
    fit = KMeans(2, init_rows=[0, 2], missing="allow").fit(frame({"day": days, "at": times}))
    assert fit.column_types_ == {"day": "date", "at": "time"}
    prototypes = as_lists(fit.prototypes_)
    assert [day.day for day in prototypes["day"]] == [2, 22]
    assert prototypes["at"] == [datetime.time(9, 30), datetime.time(21, 30)]
    filled = fit.fill_missing(frame({"day": [None, days[3]], "at": [times[0], None]}))
    assert as_lists(filled) == {
        "day": [datetime.date(2024, 1, 2), days[3]],
        "at": [times[0], datetime.time(21, 30)],
    }


def test_the_caller_overrules_a_type():
    zips = pd.DataFrame({"zip": [10, 11, 90] * 4})
    fit = KMeans(3, column_types={"zip": "unordered"}).fit(zips)
    assert list(fit.level_shares_["zip"]) == [10, 11, 90]
    assert_array_equal(fit.predict(pd.DataFrame({"zip": ["90", "10"]})), fit.labels_[[2, 0]])
    assert KMeans(3, column_types={0: "unordered"}).fit(zips.to_numpy()).inertia_ == 0
    for types, message in [
        ({"zip": "count"}, "no such column"),
        ({"town": "ordered"}, "no order"),
        ({"town": "continuous"}, "town.*has levels"),
        ({"wait": "count"}, "holds times"),
        ({"spend": "factor"}, "one of continuous"),
    ]:
        with pytest.raises(ValueError, match=message):
            KMeans(2, column_types=types).fit(CUSTOMERS)


def test_an_id_is_refused_by_name(method):
    with pytest.raises(ValueError, match=r'\("name"\) of x has 120 different.*leave it out'):
        method().fit(CUSTOMERS.assign(name=[f"c{row}" for row in ROW]))
