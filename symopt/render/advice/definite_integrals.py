"""Hints for definite integrals."""

BY_RULE = {
    "integral.split": "Where does the function change its formula, or have no value? Split the interval there.",
    "integral.ends": "Put both ends into the antiderivative, and subtract.",
    "integral.improper": "Put a letter in place of the end at which the integral is improper, and take a limit.",
    "integral.converges": "What does that limit say about the integral?",
    "integral.diverges": "What does that say about the integral?",
    "integral.sum": "Put the parts together.",
    "integral.average": "Divide the integral by the length of the interval.",
    "integral.reversed": "Which end is the larger one?",
    "integral.comparison": "Near the end at which it is improper, compare the function with a power.",
    "integral.symmetry": "What happens to the function when the interval is mirrored in its middle?",
    "integral.known": "Can a change of variable turn it into an integral whose value you know?",
    "integral.quadrature": "Use a numerical method, such as Simpson's rule.",
}
