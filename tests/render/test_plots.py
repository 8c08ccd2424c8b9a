"""What a figure shows, and how many an exercise gets."""

import math
from pathlib import Path

import numpy as np
import pytest

from symopt import Function
from symopt.render.document import Part
from symopt.render.pictures.base import figure_for
from symopt.render.references import referring_back


def test_a_pole_does_not_flatten_the_minimum():
    axes = Function("A(r) = 2 pi r^2 + 1000/r", domain="r > 0").minimize().plot().axes[0]
    least, (bottom, top) = 1500 / (250 / math.pi) ** (1 / 3), axes.get_ylim()
    assert bottom < least < top < 4 * least


def test_a_curve_reaches_the_ends_of_its_domain():
    x, y = Function("x sqrt(9 - x^2)").maximize().plot().axes[0].lines[0].get_data()
    drawn = np.column_stack([x, y])[np.isfinite(y)]
    assert drawn[[0, -1]] == pytest.approx(np.array([[-3, 0], [3, 0]]), abs=1e-3)


def test_a_region_has_one_scale_and_its_legend_outside():
    picture = Function("x + y", domain=["0 <= x <= 1", "0 <= y <= 3"]).maximize().plot()
    picture.draw_without_rendering()
    (axes,) = picture.axes
    assert axes.get_aspect() == 1 and not axes.get_legend().get_window_extent().overlaps(axes.get_window_extent())


def test_the_parts_share_one_figure_with_all_their_points():
    function = Function("x^3 - 3x", domain="-1.5 <= x <= 1.5")
    parts = [Part("", (), figure=figure_for(each, "svg")) for each in (function.minimize(), function.maximize())]
    first, last = referring_back(parts)
    assert first.figure is None and b"minimizer" in last.figure.content and b"maximizer" in last.figure.content


def test_a_solution_draws_only_its_own_taylor_polynomial():
    content = figure_for(Function("sqrt(x)").taylor(4, 2), "svg").content
    assert b"T_{2}" in content and b"T_{1}" not in content


def test_a_lone_part_has_a_caption_but_no_letter_and_no_id(cli):
    Path("s.toml").write_text("[[exercise]]\nfunction = 'x^2 - x'\nparts = ['argmin']")
    assert cli("solve", "s.toml", "--out", "s.tex").code == 0
    source = Path("s.tex").read_text("utf-8")
    assert "Exercise 1: the graph of" in source and "(a)" not in source and "1.argmin" not in source


def test_a_steep_end_does_not_flatten_the_valleys():
    assert Function("x^4 - 2x^2", domain="-1 <= x <= 4").minimize().plot().axes[0].get_ylim()[1] < 10


def test_a_narrow_peak_is_not_taken_for_a_jump():
    _, y = Function("e^(-100x^2)", domain="-5 <= x <= 5").maximize().plot().axes[0].lines[0].get_data()
    assert np.nanmax(y) == pytest.approx(1, abs=0.01)


def test_a_linear_program_shows_all_its_vertices():
    region = ["2x + y >= 8", "x + 2y >= 7", "x >= 0", "y >= 0"]  # with vertices (0, 8), (3, 2) and (7, 0)
    axes = Function("5x + 3y", domain=region).minimize().plot().axes[0]
    assert axes.get_xlim()[0] < 0 < 7 < axes.get_xlim()[1] and axes.get_ylim()[0] < 0 < 8 < axes.get_ylim()[1]


def test_an_end_with_a_vertical_tangent_is_shown():
    assert Function("x - 4 sqrt(x)", domain="0 <= x <= 9").minimize().plot().axes[0].get_ylim()[1] > 0


def test_an_end_of_a_stated_interval_is_shown():
    assert Function("x/(x^2 + 4)", domain="0 <= x <= 5").maximize().plot().axes[0].get_ylim()[0] < 0
