"""Google Forms: the download of responses, or the linked sheet."""

from symopt.course.files.base import System
from symopt.course.files.forms import Form

_FORM = Form("Google Forms", time="timestamp", own=("score", "total score"), scoring=r".* \[(score|feedback)\]")

SYSTEM = System([{"timestamp"}], _FORM.read)
