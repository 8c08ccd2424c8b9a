"""Microsoft Forms: the workbook of responses."""

from symopt.course.files.base import System
from symopt.course.files.forms import Form

_FORM = Form(
    "Microsoft Forms",
    time="completion time",
    own=("id", "start time", "name", "total points", "quiz feedback", "grade posted time", "last modified time"),
    scoring=r"(points|feedback)[ _]+[-–][ _].*",
)

SYSTEM = System([{"start time", "completion time"}], _FORM.read)
