"""Problems in which two features meet, checked by relations that need no oracle.

In tests/, `python -m pairs COUNT [SEED]` runs until COUNT keys are proved, and prints each fault as it comes.
"""

from pairs.hunt import SECONDS, Hunt, OutOfTime, time_limit
from pairs.problems import described, draw

__all__ = ["SECONDS", "Hunt", "OutOfTime", "described", "draw", "time_limit"]
