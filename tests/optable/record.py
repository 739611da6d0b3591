"""Records the named families from PaddlePaddle, and prints the rows for which it raised."""

import sys

import paddle
from optable import cases

if __name__ == "__main__":
    assert "oarlock" not in sys.modules, "run this with a Python that has PaddlePaddle itself"
    print("recording from PaddlePaddle", paddle.__version__)
    for family in sys.argv[1:]:
        outcomes = {}
        for case in cases.cases_of(family):
            if case.instead is None:
                try:
                    outcomes[case.name] = case.outcome()
                except Exception as error:
                    print(f"{case}: no gradient, so give it gradients_=False ({str(error).strip()[:100]!r})")
                    continue
                if "error" in outcomes[case.name]:
                    print(f"{case}: {type(case.error).__name__}: {str(case.error).strip()[:120]!r}")
        cases.store(family, outcomes)
