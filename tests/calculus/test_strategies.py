"""Optima and kinds that need a strategy, marked against answers that were worked by hand."""

import pytest
from scripts import marks

from symopt import Function, Undecided

PRICES = "w > 0; r > 0; Q > 0"
CONJUGATE = "p > 1; 1/p + 1/q = 1"
RAYS = "(0, 0): saddle; x = 0 and y > 0: local minimum; x = 0 and y < 0: local maximum"
ROWS = f"""
w L + r K | L K | L^a K^(1-a) = Q | {PRICES}; 0 < a < 1 | min | Q (w/a)^a (r/(1-a))^(1-a) | Q w^a r^(1-a)
w L + r K | L K | L^a K^b >= Q | {PRICES}; a > 0; b > 0; a + b = 1 | min | Q (w/a)^a (r/b)^b | Q w^a r^b
x^p + y^p | x y | x + y = 2; x > 0; y > 0 | p > 1 | argmin | (1, 1) | none
x^p + y^p | x y | x + y = 1; x >= 0; y >= 0 | p > 1 | argmax | (0, 1), (1, 0) | (1/2, 1/2)
x + 2y | x y | x^p + y^p <= 1 | p > 1 | max | (1 + 2^(p/(p-1)))^(1 - 1/p) | 3
x^p/p + y^q/q | x y | x y = 1; x > 0 | {CONJUGATE} | min | 1 | 2
(1+x)^r - r x | x | x > -1 | r > 1 | argmin | 0 | none
(1+x)^r - r x | x | x >= -1 | 0 < r < 1 | argmax | 0 | -1
(e^(-a t) - e^(-b t))/(b - a) | t | t >= 0 | 0 < a < b | argmax | ln(b/a)/(b - a) | 0
x^a - x^b | x | 0 <= x <= 1 | 0 < a < b | argmax | (a/b)^(1/(b - a)) | a/b
ln(e^x + e^y) - x | x y | | | min | none | 0
ln(e^x + e^y) - max(x, y) | x y | | | min | none | ln(2)
ln(e^x + e^y + e^z) - x | x y z | | | argmin | none | (0, 0, 0)
x^2 y e^(-x^2 - y) | x y | y >= 0 | | argmax | (1, 1), (-1, 1) | (1, 1)
sin(x) y e^(-y) | x y | y >= 0 | | min | -1/e | 0
sqrt(x^2 + y^2) + sqrt((x-3)^2 + (y-4)^2) | x y | | | argmin | y = 4x/3 and 0 <= x <= 3 | (0, 0), (3, 4)
sqrt(x^2 + y^2) - sqrt((x-4)^2 + y^2) | x y | | | argmax | y = 0 and x >= 4 | (4, 0)
sqrt(x^2 + y^2) + sqrt((x-4)^2 + y^2) + sqrt(x^2 + (y-3)^2) | x y | | | min | sqrt(25 + 12 sqrt(3)) | 7
sqrt(x^2 + y^2) + sqrt((x-4)^2 + (y-1)^2) + sqrt((x+4)^2 + (y-1)^2) | x y | | | argmin | (0, 0) | (0, 2/3)
sqrt(x^2 + y^2) + sqrt((sqrt(x)^2 + 4)^2 + y^2) | x y | | | argmin | (0, 0) | (-2, 0)
sqrt(x^2 + y^2) - 3x/5 - 4y/5 | x y | | | argmin | y = 4x/3 and x >= 0 | (0, 0)
((x-a)^2 + (y-b)^2)/2 + sqrt(x^2 + y^2) | x y | | a^2 + b^2 > 1 | min | sqrt(a^2 + b^2) - 1/2 | (a^2 + b^2)/2
(y - e^x)^3 | x y | | | classify | saddle | local minimum
sqrt(x^2 + y^2) - x | x y | | | argmin | y = 0 and x >= 0 | (0, 0)
x^2 + y^2 - sqrt(x^2 + y^2) | x y | | | argmin | x^2 + y^2 = 1/4 | x^2 + y^2 = 1/2
x + y | x y | x y = 0; x >= 0; y >= 0 | | argmin | (0, 0) | none
(x-1)^2 + (y-1)^2 | x y | x <= 0 or y <= 0 | | argmin | (0, 1), (1, 0) | (0, 1)
x^2 + y^2 | x y | x > 1 or y >= 2 | | min | none | 4
(x-n)^2 + (n-2)^2 + x^2 | x n | n in {{0, 1, 2, 3}} | | argmin | (1/2, 1) | (1, 2)
x^2 + 1/n | x n | n in {{0, 1, 2}}; x >= n - 1 | | argmin | (0, 1) | (1, 2)
sin(x y) | x y | | | max | 1 | oo
sin(x) + cos(x y) | x y | | | max | 2 | 1
e^(-a x) sin(x) | x | x >= 0 | a > 0 | argmax | atan(1/a) | pi/2
e^(-a x) cos(x) | x | x >= 0 | a > 0 | argmax | 0 | 2pi - atan(a)
1 - e^(-a t) (cos(w t) + a/w sin(w t)) | t | t >= 0 | a > 0; w > 0 | max | 1 + e^(-pi a/w) | 1
e^(-a x) sin(x)^2 | x | x >= 0 | a > 0 | argmax | atan(2/a) | pi/2
max(x, 0)^2 + y^2 | x y | | | classify | local minimum | saddle
abs(x y) | x y | | | classify | (0, 0): local minimum | (0, 0): saddle
abs(x) abs(y) | x y | | | stationary | (0, 0) | x y = 0
(x^2 + y^2 - 1)^3 | x y | | | classify | (0, 0): min, x^2 + y^2 = 1: saddle | (0, 0): max, x^2 + y^2 = 1: saddle
x^2 y | x y | | | classify | {RAYS} | x = 0: saddle
"""


@pytest.mark.parametrize("row", ROWS.strip().splitlines(), ids=lambda row: row.split(" | ")[0])
def test_the_key_tells_a_right_answer_from_a_wrong_one(row):
    function, variables, domain, assume, ask, right, wrong = (cell.strip() for cell in row.split("|"))
    domain, assume = ([each for each in cell.split("; ") if each] for cell in (domain, assume))
    posed = {"variables": variables.split(), "domain": domain, "assume": assume}
    verdicts = [marks(function, (ask, answer), **posed)[0].verdict for answer in (right, wrong)]
    assert verdicts == ["correct", "incorrect"]


def test_a_value_with_one_example_is_no_list_of_optimizers():
    assert isinstance(Function("sin(x) + cos(x y)").maximize(), Undecided)


def test_the_kind_along_a_kink_is_not_read_from_second_derivatives():
    found = Function("3 max(x, 0)^2 - min(x, 0)^2", variables="x y").classify()  # it rises through x = 0
    assert isinstance(found, Undecided) or found.family_kinds == ("saddle",)


def test_a_proposal_with_no_value_inside_a_max_is_passed_over():
    found = Function("max(sqrt(x y), ln(x) + ln(y))").minimize()  # it is sqrt(xy), which tends to 0
    assert isinstance(found, Undecided) or (found.outcome, found.value) == ("not attained", 0)
