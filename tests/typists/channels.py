"""What other software does to an answer on its way."""

import re
from fractions import Fraction

from symopt.grading.channels import Channel


def directly(dice, text):
    """A toolbar's superscripts cannot be typed in a plain box."""
    text = re.sub(r"<sup>(.*?)</sup>", r"^(\1)", text)
    dressings = ["{}"] * 6 + ([] if "\n" in text else ["**{}**", "${}$", "`{}`", " {}\n"])
    return dice.choice(dressings).format(text), Channel.DIRECT


def through_moodle_html(dice, text):
    text = re.sub("</?sup>", "", text)
    dressed = [text] * 6 + [f"_{text}_"] + ([text.upper()] if "\\" not in text else [])
    return dice.choice(dressed), Channel.FLATTENS_SCRIPTS


def through_moodle_csv(dice, text):
    text, channel = through_moodle_html(dice, text)
    return re.sub(r"<(?!\s)[^>]*(?:>|$)", "", text), channel | Channel.STRIPS_TAGS


def through_canvas(dice, text):
    text = re.sub(r"<[A-Za-z][^>]*(?:>|$)", "", re.sub("</?sup>", "", text))
    return text, Channel.FLATTENS_SCRIPTS | Channel.CUTS_AT_TAGS


def through_a_spreadsheet(dice, text):
    if re.fullmatch(r"-\d+/\d+", text):
        return f"{float(Fraction(text)):.9g}", Channel.EVALUATES
    return directly(dice, text)


CHANNELS = [directly, directly, through_moodle_html, through_moodle_csv, through_canvas, through_a_spreadsheet]
