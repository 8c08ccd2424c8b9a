"""What must hold between keys about limits, the shape of a graph, and integrals."""

import math
from fractions import Fraction

from pairs.keys import Unknown, close

# Asks that are put together. A number is a distance from the problem's point.
# fmt: off
TOPICS = [
    ["limit at", "limit left", "limit right", "discontinuities", "vertical_asymptotes", "tangent at", "normal at",
     "derivative at"],
    ["limit oo", "limit -oo", "horizontal_asymptotes", "slant_asymptotes", "domain", "range", "minimize", "maximize"],
    ["increasing", "decreasing", "local_minima", "local_maxima", "critical_points", "derivative at"],
    ["convex_on", "concave_on", "inflection_points", "mean_value 0 2"],
    ["antiderivative", "discontinuities", "integral -1 0", "integral 0 2", "integral -1 2", "average 0 2"],
    ["integral 0 2", "integral 2 oo", "integral 0 oo", "limit oo"],
]
# fmt: on
STEP = 1e-6


def height(key):
    """NaN stands for a limit or an integral that has no value, not even an infinite one."""
    value = key.result.value
    return math.nan if value is None else key.problem.sign * key.number(value)


def area(key):
    return height(key) * float(key.problem.scale)


def alike(a, b):
    return close(a, b) or (math.isnan(a) and math.isnan(b))


def lines(key):
    """Each as its heights at 0 and 1."""
    ends = [{"x": key.problem.inward(Fraction(x))} for x in (0, 1)]
    return {tuple(round(key.problem.sign * key.number(line, x), 8) for x in ends) for line in key.result.lines}


def slope(key):
    """Of the tangent, also where the key is a normal. A vertical one has oo."""
    across, up = map(key.number, key.result.gradient)
    return -key.problem.sign * across / up / float(key.problem.scale) if up else math.inf


def members(key, place):
    """Ends of the intervals, and a test of membership. `place` takes an end back to the first problem."""
    period = key.number(key.result.period or 0)
    spans = [
        sorted(
            (place(key.number(end) + k * period), has)
            for end, has in ((each.low, each.has_low), (each.high, each.has_high))
        )
        for each in key.result.intervals
        for k in (range(-60, 61) if period else [0])
    ]

    def has(x):
        at_ends = [is_closed for span in spans for end, is_closed in span if abs(end - x) < 1e-9]
        return any(at_ends) or any(low + 1e-9 < x < high - 1e-9 for (low, _), (high, _) in spans)

    return [end for span in spans for end, _ in span if abs(end) < (8 if period else 1e8)], has


def inputs(key):
    return members(key, key.problem.outward)


def outputs(key):
    return members(key, lambda y: key.problem.sign * y)


def same_members(first, second):
    probes = [end + step for end in (0, *first[0], *second[0]) for step in (-STEP, 0, STEP)]
    return all(first[1](x) == second[1](x) for x in probes)


def incomparable(*_):
    raise Unknown


SAME = {
    **dict.fromkeys(["limit", "average"], lambda a, b: alike(height(a), height(b))),
    **dict.fromkeys(["horizontal_asymptotes", "slant_asymptotes"], lambda a, b: lines(a) == lines(b)),
    **dict.fromkeys(["tangent", "normal"], lambda a, b: close(slope(a), slope(b))),
    "integral": lambda a, b: alike(area(a), area(b)),
    "domain": lambda a, b: same_members(inputs(a), inputs(b)),
    "range": lambda a, b: same_members(outputs(a), outputs(b)),
    "antiderivative": incomparable,
}


def a_limit_agrees_with_its_sides(both, left, right):
    return alike(height(both), height(left) if close(height(left), height(right)) else math.nan)


def an_infinite_limit_is_an_asymptote(vertical, left, right):
    return vertical.has(vertical.place(vertical.problem.at), None) == any(
        math.isinf(height(each)) for each in (left, right)
    )


def no_limit_is_a_discontinuity(breaks, both, _left, _right):
    return math.isfinite(height(both)) or breaks.has(breaks.place(breaks.problem.at), None)


def far_limits_are_the_horizontal_asymptotes(horizontal, *limits):
    return lines(horizontal) == {(round(y, 8),) * 2 for y in map(height, limits) if math.isfinite(y)}


def the_tangent_has_the_derivative(line, derivative):
    return close([slope(line)], derivative.numbers("derivative at"))


def the_range_ends_at_the_optima(image, least, greatest):
    spans, (_, has) = image.result.intervals, outputs(image)
    ends = [image.number(end) for each in spans for end in (each.low, each.high)]
    return close([min(ends), max(ends)], [height(least), height(greatest)]) and all(
        has(height(each)) == bool(each.groups()) for each in (least, greatest)
    )


def rising_and_falling_do_not_overlap(rising, falling):
    pairs = ((a, b) for a in rising.intervals(range(-3, 4)) for b in falling.intervals(range(-3, 4)))
    return all(min(a[1], b[1]) - max(a[0], b[0]) < 1e-9 for a, b in pairs)


def a_positive_slope_rises(rising, derivative):
    (size,), (_, has) = derivative.numbers("derivative at"), inputs(rising)
    return size <= 0 or any(has(float(rising.problem.at[0]) + step) for step in (-STEP, STEP))


def local_optima_are_critical(optima, critical):
    return all(critical.has(*sample) for sample in optima.samples())


def concavity_changes_at_an_inflection(points, convex, concave):
    (_, up), (_, down) = inputs(convex), inputs(concave)
    return all((up(x - STEP) and down(x + STEP)) or (down(x - STEP) and up(x + STEP)) for (x,), _ in points.samples())


def integrals_add(whole, first, second):
    return alike(area(whole), area(first) + area(second))


def the_average_is_the_integral_over_the_length(average, integral):
    return close(2 * height(average), area(integral))


def a_tail_that_stays_away_from_zero_diverges(integral, limit):
    return not (abs(height(limit)) > 0 and integral.result.converges)


def an_integral_is_a_difference(integral, antiderivative, breaks):
    """Where the function is continuous, and the antiderivative has values at the ends."""
    if breaks.groups() or antiderivative.result.breaks or not integral.result.converges:
        raise Unknown
    try:
        low, high = (
            antiderivative.number(antiderivative.result.expr, {"x": end})
            for end in (integral.result.low, integral.result.high)
        )
    except TypeError:
        raise Unknown from None
    return not math.isfinite(high - low) or close(high - low, area(integral))


RELATIONS = [
    (a_limit_agrees_with_its_sides, "limit at", "limit left", "limit right"),
    (an_infinite_limit_is_an_asymptote, "vertical_asymptotes", "limit left", "limit right"),
    (no_limit_is_a_discontinuity, "discontinuities", "limit at", "limit left", "limit right"),
    (far_limits_are_the_horizontal_asymptotes, "horizontal_asymptotes", "limit oo", "limit -oo"),
    (the_tangent_has_the_derivative, "tangent at", "derivative at"),
    (the_tangent_has_the_derivative, "normal at", "derivative at"),
    (the_range_ends_at_the_optima, "range", "minimize", "maximize"),
    (rising_and_falling_do_not_overlap, "increasing", "decreasing"),
    (a_positive_slope_rises, "increasing", "derivative at"),
    (local_optima_are_critical, "local_minima", "critical_points"),
    (local_optima_are_critical, "local_maxima", "critical_points"),
    (concavity_changes_at_an_inflection, "inflection_points", "convex_on", "concave_on"),
    (integrals_add, "integral -1 2", "integral -1 0", "integral 0 2"),
    (integrals_add, "integral 0 oo", "integral 0 2", "integral 2 oo"),
    (the_average_is_the_integral_over_the_length, "average 0 2", "integral 0 2"),
    (a_tail_that_stays_away_from_zero_diverges, "integral 2 oo", "limit oo"),
    (an_integral_is_a_difference, "integral -1 2", "antiderivative", "discontinuities"),
    (an_integral_is_a_difference, "integral 0 2", "antiderivative", "discontinuities"),
]
