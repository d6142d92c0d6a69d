"""The model names. A new learner is one file and one line here."""

from collections.abc import Iterable
from importlib import import_module
from typing import Any, NamedTuple, get_type_hints

from pydantic import ConfigDict, TypeAdapter, ValidationError

from diarisk.errors import InputError
from diarisk.learners.base import Learner


class Entry(NamedTuple):
    label: str
    module: str
    class_name: str


LEARNERS = {
    "logistic": Entry("Logistic regression", "logistic", "LogisticClassifier"),
    "spline_logistic": Entry("Spline logistic", "spline_logistic", "SplineLogisticClassifier"),
    "naive_bayes": Entry("Naive Bayes", "naive_bayes", "NaiveBayesClassifier"),
    "knn": Entry("Nearest neighbours", "knn", "KNNClassifier"),
    "svm": Entry("Support vector machine", "svm", "SVMClassifier"),
    "decision_tree": Entry("Decision tree", "forests", "DecisionTreeClassifier"),
    "random_forest": Entry("Random forest", "forests", "RandomForestClassifier"),
    "extra_trees": Entry("Extra trees", "forests", "ExtraTreesClassifier"),
    "xgboost": Entry("XGBoost", "xgboost", "XGBoostClassifier"),
    "catboost": Entry("CatBoost", "catboost", "CatBoostClassifier"),
    "mlp": Entry("Multilayer perceptron", "networks", "MLPClassifier"),
    "dnn": Entry("Deep neural network", "networks", "DNNClassifier"),
    "amnn": Entry("Additive-multiplicative network", "networks", "AMNNClassifier"),
    "kan": Entry("Kolmogorov-Arnold network", "networks", "KANClassifier"),
    "ssae": Entry("Sparse autoencoder", "networks", "SSAEClassifier"),
    "hssae": Entry("Hybrid sparse autoencoder", "networks", "HSSAEClassifier"),
    "cnn": Entry("1-D convolutional network", "networks", "CNNClassifier"),
    "lstm": Entry("LSTM network", "networks", "LSTMClassifier"),
    "hybrid": Entry("Hybrid", "ensembles.hybrid", "HybridClassifier"),
    "stacking": Entry("Stacking", "ensembles.stacking", "StackingClassifier"),
    "voting": Entry("Soft voting", "ensembles.voting", "VotingClassifier"),
    "blend": Entry("Blend", "ensembles.blend", "BlendClassifier"),
}


def learner_class(name: str) -> type[Learner]:
    if name not in LEARNERS:
        raise InputError(f"There is no model called {name!r}. Choose from: {', '.join(LEARNERS)}.")
    entry = LEARNERS[name]
    # Imported by name, because ensembles look their members up here.
    return getattr(import_module(f"diarisk.learners.{entry.module}"), entry.class_name)


def make_learner(name: str, /, **settings: Any) -> Learner:
    """The learner of this name, with these settings."""
    learner = learner_class(name)()
    known = learner.get_params(deep=False)
    if unknown := [setting for setting in settings if setting not in known]:
        raise InputError(f"{name} has no setting {unknown[0]!r}. It has: {', '.join(known)}.")
    return learner.set_params(**settings)


def check_type(name: str, setting: str, values: Iterable[Any]) -> None:
    """Refuse a value that is not of the type for which the learner's constructor asks."""
    hint = get_type_hints(learner_class(name).__init__)[setting]
    adapter = TypeAdapter(hint, config=ConfigDict(strict=True, arbitrary_types_allowed=True))
    for value in values:
        try:
            adapter.validate_python(value)
        except ValidationError as error:
            wanted = (problem["msg"].removeprefix("Input should be ") for problem in error.errors())
            raise InputError(
                f"{name}: {setting} cannot be {value!r}. Give {' or '.join(dict.fromkeys(wanted))}."
            ) from None


def as_learner(learner: Learner | str) -> Learner:
    return make_learner(learner) if isinstance(learner, str) else learner
