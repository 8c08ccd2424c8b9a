"""Hints for giving an example."""

BY_RULE = {
    "example.plan": "Write each condition as an equation or an inequality. Start from a simple formula that meets "
    "one of them, and shift or scale it until it meets the rest.",
}
