"""Hints for going by cases."""

BY_RULE = {
    "cases.split": "Does the same working hold for all values of the parameters? Go by cases where a sign is open.",
    "cases.case": "Take the next case by itself.",
    "cases.tie": "Check the values of the parameters at which two cases meet.",
    "cases.table": "Put the cases together, and merge those that agree.",
    "cases.formula": "Put the cases together, and merge those that agree.",
}
