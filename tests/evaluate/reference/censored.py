"""From the repository's root, with scikit-survival installed:

python -m tests.evaluate.reference.censored > tests/evaluate/reference/censored.json
"""

import json

import sksurv
from sksurv.metrics import brier_score, cumulative_dynamic_auc
from sksurv.nonparametric import kaplan_meier_estimator
from sksurv.util import Surv

from tests.evaluate.samples import follow_up

HORIZON = 4.1

time, event, risk = follow_up()
# scikit-survival weights an event by the chance of staying past its time, rather than up to it.
# Moving departures a moment later removes the ties at which the two differ.
outcome = Surv.from_arrays(event, time + 0.001 * ~event)
times, survival = kaplan_meier_estimator(event, time)
results = {
    "source": f"scikit-survival {sksurv.__version__}",
    "horizon": HORIZON,
    "risk": 1 - survival[times <= HORIZON][-1],
    "auroc": cumulative_dynamic_auc(outcome, outcome, risk, [HORIZON])[0][0],
    "brier": brier_score(outcome, outcome, 1 - risk, [HORIZON])[1][0],
}
print(json.dumps(results, indent=2))
