"""The releases that can change a figure."""

from importlib.metadata import PackageNotFoundError, version

from diarisk import __version__

# XGBoost goes by two names.
LIBRARIES = (
    *("catboost", "imbalanced-learn", "jax", "numba", "numpy", "optax", "optuna", "pandas"),
    *("scikit-learn", "scipy", "xgboost", "xgboost-cpu"),
)


def installed_versions() -> dict[str, str]:
    versions = {"diarisk": __version__}
    for library in LIBRARIES:
        try:
            versions[library] = version(library)
        except PackageNotFoundError:
            continue
    return versions
