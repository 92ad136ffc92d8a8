"""SciPy's sparse matrices, the cosine metric and TF-IDF, beside scikit-learn."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import cluster, metrics
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfTransformer

import geomexp
from geomexp import ExpectileMixture, KMeans

TOPICS = np.arange(120) % 3
_RATES = np.where(np.arange(300) // 100 == TOPICS[:, None], 0.4, 0.03)
COUNTS = np.random.default_rng(0).poisson(_RATES)
X = sparse.csr_matrix(COUNTS)


def untidy():
    """Reversed rows in which each value is split in two, with 64-bit indices."""
    x = X.copy()
    rows = [np.arange(end - 1, start - 1, -1) for start, end in zip(X.indptr, X.indptr[1:])]
    order = np.repeat(np.concatenate(rows), 2)
    x.data, x.indices = X.data[order] / 2, X.indices[order].astype(np.int64)
    x.indptr = 2 * X.indptr
    return x


FORMS = {
    "array": lambda: sparse.csr_array(X, dtype=np.float32),
    "columns": X.tocsc,
    "triplets": X.tocoo,
    "shorts": lambda: X.astype(np.uint16),
    "untidy": untidy,
    "frame": lambda: pd.DataFrame(COUNTS).astype(pd.SparseDtype(int, 0)),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_bits(form):
    x = FORMS[form]()
    fit, expected = (KMeans(3, metric="cosine", random_state=0).fit(each) for each in (x, X))
    assert_array_equal(fit.cluster_centers_, expected.cluster_centers_)
    assert metrics.adjusted_rand_score(TOPICS, fit.predict(x)) == 1


def test_tfidf_and_lloyd_are_scikit_learns():
    weighted = TfidfTransformer().fit_transform(X)
    start = weighted[:3].toarray() + 0.01
    theirs = cluster.KMeans(3, init=start, n_init=1, tol=0).fit(weighted)
    ours = pickle.loads(pickle.dumps(KMeans(3, scale="tfidf", init=start, rtol=0).fit(X)))
    assert_array_equal(ours.predict(X), theirs.labels_)
    assert_allclose(ours.cluster_centers_, theirs.cluster_centers_, atol=1e-12)
    assert_allclose(ours.transform(X), theirs.transform(weighted))


def test_measures_are_scikit_learns():
    fit = KMeans(3, metric="cosine", random_state=0).fit(X)
    by_cosine = metrics.silhouette_samples(X, TOPICS, metric="cosine")
    assert_allclose(geomexp.metrics.silhouette_widths(X, TOPICS, space=fit), by_cosine)
    assert_allclose(geomexp.metrics.silhouette(X, TOPICS), metrics.silhouette_score(X, TOPICS))
    index = metrics.davies_bouldin_score(COUNTS, TOPICS)
    assert_allclose(geomexp.metrics.davies_bouldin(X, TOPICS), index)


def test_a_mixture_takes_sparse_rows_by_their_components():
    fit = ExpectileMixture(3, n_components=2, random_state=0).fit(X)
    assert_allclose(
        fit.variance_shares_, PCA(2, svd_solver="full").fit(COUNTS).explained_variance_ratio_
    )
    assert metrics.adjusted_rand_score(TOPICS, fit.predict_proba(X).argmax(axis=1)) == 1
    with pytest.raises(ValueError, match="never made dense.*set n_components"):
        ExpectileMixture(3).fit(X)


def test_a_row_of_zeros_has_no_cluster():
    x = sparse.vstack([X, sparse.csr_matrix((1, 300))])
    fit = KMeans(3, metric="cosine", random_state=0).fit(x, sample_weight=np.ones(121))
    assert fit.labels_[-1] == fit.partial_fit(x).predict(x)[-1] == -1
    assert min(fit.labels_[:-1]) == 0


def test_the_arrays_are_neither_copied_nor_trusted():
    x = sparse.random(400, 5000, 0.1, format="csr", random_state=0)
    tracemalloc.start()
    KMeans(2, max_iter=1).fit(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.indices.nbytes / 4
    x.indices[x.indptr[7]] = 5000
    with pytest.raises(ValueError, match="row 7 of x has a value in column 5000"):
        KMeans(2).fit(x)
    x.indptr = x.indptr[:-1]
    with pytest.raises(ValueError, match="do not suit"):
        KMeans(2).fit(x)


def test_the_default_call_finds_the_topics_and_their_terms():
    fit, words = geomexp.AutoClustering(random_state=0).fit(X), [f"w{j}" for j in range(300)]
    assert metrics.adjusted_rand_score(TOPICS, fit.labels_) == 1
    told = geomexp.describe_clusters(fit, X, column_names=words)
    telling = told["contrast"] > 0
    assert_array_equal(fit.labels_[told["position"][telling] // 100], told["cluster"][telling])
    first = told["position"][0]
    assert told["share"][0] == pytest.approx(np.mean(COUNTS[fit.labels_ == 0, first] > 0))
    assert f"w{first} (in " in str(told)
    with pytest.raises(ValueError, match="2 column_names, but X has 300"):
        geomexp.describe_clusters(fit, X, column_names=words[:2])
