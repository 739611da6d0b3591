"""The operator table: calls of public functions, with the results that PaddlePaddle gave for them.

A family is a `family_*.py` file with a list of `CASES`. Record one with a Python that has PaddlePaddle:

    cd tests && python -m optable.record FAMILY
"""
