"""Spending a budget of grades, and estimating scores from them. docs/budgets.md has the method.

`model` predicts each tag's grade, `chances` says how much each is worth asking for, `drawing`
takes photos until the budget is spent, and `estimator` corrects for the asking.
"""
