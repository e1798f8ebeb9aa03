"""Other libraries' code, run on our arrays."""

import os

os.environ["SCIPY_ARRAY_API"] = "1"  # SciPy reads this as it is imported.

import dask.array as da
import numpy as np
import pytest
import sklearn
from distributed import Client, LocalCluster
from scipy import integrate, special, stats
from sklearn import metrics, preprocessing
from sklearn.base import clone
from sklearn.naive_bayes import GaussianNB
from support import same

import wgtensor as xp

RNG = np.random.default_rng(0)
LABELS = np.arange(300) % 3
SAMPLES = (RNG.normal(size=(300, 6)) + LABELS[:, None]).astype("float32")


@pytest.fixture
def _dispatch():
    with sklearn.config_context(array_api_dispatch=True):
        yield


@pytest.mark.usefixtures("_dispatch")
@pytest.mark.parametrize(
    "estimator",
    [
        preprocessing.StandardScaler(),
        preprocessing.MinMaxScaler(),
        preprocessing.Normalizer(),
        preprocessing.PolynomialFeatures(),
    ],
    ids=repr,
)
def test_scikit_learn_transformers(estimator):
    same(
        clone(estimator).fit_transform(xp.asarray(SAMPLES)),
        estimator.fit_transform(SAMPLES),
        atol=1e-5,
    )


@pytest.mark.usefixtures("_dispatch")
def test_scikit_learn_classifier_and_metrics():
    samples, labels = xp.asarray(SAMPLES), xp.asarray(LABELS)
    predicted = GaussianNB().fit(samples, labels).predict(samples)
    expected = GaussianNB().fit(SAMPLES, LABELS).predict(SAMPLES)
    same(predicted, expected)
    assert metrics.accuracy_score(labels, predicted) == pytest.approx(
        metrics.accuracy_score(LABELS, expected)
    )
    same(metrics.pairwise.rbf_kernel(samples), metrics.pairwise.rbf_kernel(SAMPLES), atol=1e-5)


@pytest.mark.parametrize(
    "function",
    [
        special.logsumexp,
        special.softmax,
        stats.zscore,
        stats.skew,
        stats.sem,
        stats.rankdata,
        integrate.trapezoid,
    ],
    ids=lambda function: function.__name__,
)
def test_scipy(function):
    samples = SAMPLES.astype("float64")
    same(
        function(xp.asarray(samples), axis=0).astype(xp.float64),
        function(samples, axis=0),
        atol=1e-12,
    )


def test_dask_expressions():
    x = da.from_array(SAMPLES, chunks=(100, 3)).map_blocks(xp.asarray)
    for lib_call in [
        lambda lib, a: lib.tensordot(a.T, a, 1),
        lambda lib, a: lib.einsum("ij,ik->jk", a, a),
        lambda lib, a: a.cumsum(0),
        lambda lib, a: a.std(0),
        lambda lib, a: lib.where(a > 0, a, 0).min(1),
    ]:
        same(lib_call(da, x).compute(), lib_call(np, SAMPLES), rtol=1e-5, atol=1e-3)


def worker_report():
    return os.getpid(), xp.default_device().info.type, xp.memory().dispatches


def test_dask_on_two_worker_processes():
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1"
        ) as cluster,
        Client(cluster) as client,
    ):
        x = da.from_array(SAMPLES, chunks=(50, 3)).map_blocks(xp.asarray)
        chain, total, mean, largest, gram = da.compute(
            da.tanh(x * 2 + 1), x.sum(), x.mean(axis=0), x.max(axis=1), x.T @ x
        )
        reports = list(client.run(worker_report).values())
    same(chain, np.tanh(SAMPLES * 2 + 1), atol=1e-6)
    same(total, SAMPLES.sum(), rtol=1e-5)
    same(mean, SAMPLES.mean(0), rtol=1e-5)
    same(largest, SAMPLES.max(1))
    same(gram, SAMPLES.T @ SAMPLES, rtol=1e-5)
    assert len({pid for pid, _, _ in reports} - {os.getpid()}) == 2
    assert all(kind != "host" and dispatches > 0 for _, kind, dispatches in reports)
