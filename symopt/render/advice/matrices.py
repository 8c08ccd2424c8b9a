"""Advice for the steps of derivatives in vectors and matrices."""

BY_RULE = {
    "matrix.collect": "Take out what the terms share.",
    "matrix.constant": "Ask whether the variable appears at all.",
    "matrix.names": "Write the names out.",
}
BY_FAMILY = {
    "matrix.back": "Pass the gradient back through the inner function, by the chain rule.",
    "matrix": "Differentiate each piece by its own rule, and check that the sizes fit.",
}
