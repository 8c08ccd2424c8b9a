import itertools
import sys
from collections import Counter

from symopt.grading.channels import Channel
from typists.marking import trials

counts = Counter()
for trial in itertools.islice(trials(int(sys.argv[2]) if sys.argv[2:] else 0), int(sys.argv[1])):
    route = "direct" if trial.channel is Channel.DIRECT else "damaging channels"
    counts[route, "right" if trial.is_right else "wrong", trial.mark.verdict.value] += 1
    if trial.is_fault:
        print(trial.mark.verdict, repr(trial.typed), repr(trial.cell), trial.channel, trial.key, flush=True)
for (route, truth, verdict), count in sorted(counts.items()):
    print(f"{route:18} {truth} answers marked {verdict:10} {count:8}")
