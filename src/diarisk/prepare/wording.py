"""A preparation in the words of a methods paragraph."""

from collections.abc import Iterator

from diarisk.prepare.settings import Preparation, Selector

_IMPUTATIONS = {
    "mean": "the mean",
    "median": "the median",
    "mode": "the most frequent value",
    "mice": "chained linear equations (MICE, one imputation by conditional means)",
}
_CODINGS = {
    "one_hot": "Categories were one-hot coded.",
    "ordinal": "Categories were coded as consecutive integers.",
}
_SCALINGS = {
    "minmax": "Numbers were scaled to the range 0 to 1.",
    "standard": "Numbers were scaled to zero mean and unit variance.",
    "robust": "Numbers were centred on the median and divided by the interquartile range.",
}
_RANKINGS = {
    "mutual_information": "mutual information",
    "mrmr": "minimum redundancy and maximum relevance",
    "forest": "random forest importance",
    "shap": "mean absolute Shapley value",
}
_MODELS = {"logistic": "logistic regression", "forest": "a random forest", "xgboost": "XGBoost"}
_DIRECTIONS = {"forward": "forward", "backward": "backward", "both": "bidirectional"}


def sentences(plan: Preparation) -> list[str]:
    said = [
        *_cleaning(plan),
        _selection(plan),
        _CODINGS.get(plan.coding),
        _SCALINGS.get(plan.scale),
        _resampling(plan),
    ]
    return [sentence for sentence in said if sentence]


def _cleaning(plan: Preparation) -> Iterator[str]:
    if plan.max_missing < 1:
        yield f"Variables more than {100 * plan.max_missing:g} % missing were dropped."
    if (limit := plan.max_missing_categories) < plan.max_missing:
        yield f"Categorical variables more than {100 * limit:g} % missing were dropped."
    if plan.outliers:
        rules = {
            "zscore": f"{plan.z_limit:g} standard deviations from the mean",
            "iqr": f"{plan.iqr_factor:g} interquartile ranges beyond a quartile",
        }
        beyond = " or ".join(rules[rule] for rule in plan.outliers)
        yield f"Training rows with a value more than {beyond} were removed; no held-out row was."
    if plan.imputation:
        marked = ", and frequent gaps were marked by indicators" if plan.indicators else ""
        yield (
            f"Missing numbers were imputed by {_IMPUTATIONS[plan.imputation]} "
            f"and missing categories by the mode{marked}."
        )


def _selection(plan: Preparation) -> str | None:
    methods = [_selector(selector) for selector in plan.select]
    if len(methods) < 2:
        return f"Variables were selected by {methods[0]}." if methods else None
    votes = plan.votes or len(methods) // 2 + 1
    return (
        f"Variables were kept if chosen by at least {votes} of {len(methods)} methods: "
        f"{'; '.join(methods)}."
    )


def _selector(selector: Selector) -> str:
    best = f"the best {selector.keep or 'half'}"
    match selector.method:
        case "pearson" | "spearman":
            rules = [
                selector.threshold is not None and f"|r| > {selector.threshold:g}",
                selector.significance is not None
                and f"p ≤ {selector.significance:g}"
                + (" after Bonferroni correction" if selector.bonferroni else ""),
                selector.keep is not None and best,
            ]
            met = ", ".join(rule for rule in rules if rule)
            return f"{selector.method.title()} correlation with the outcome ({met})"
        case "rfe":
            return f"recursive elimination with {_MODELS[selector.model]} ({best})"
        case "boruta":
            return "Boruta"
        case "aic":
            return f"{_DIRECTIONS[selector.direction]} stepwise logistic regression on AIC"
        case ranking:
            return f"{_RANKINGS[ranking]} ({best})"


def _resampling(plan: Preparation) -> str | None:
    if plan.synthesises:
        name = "SMOTE" if plan.resample == "smote" else "SMOTE-NC"
        return f"Classes were balanced by {name} with {plan.neighbours} neighbours."
    return "Rows were weighted so that each class counted equally." if plan.resamples else None
