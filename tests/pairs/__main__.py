import random
import sys
import time

from pairs.hunt import COUNTS, Hunt

seed, start = sys.argv[2] if sys.argv[2:] else random.randrange(10**6), time.process_time()
hunt = Hunt(lambda fault: print(fault, flush=True)).run(int(sys.argv[1]), seed)
print(f"seed {seed}:", ", ".join(f"{hunt.counts[name]} {name}" for name in COUNTS))
print(f"{1000 * (time.process_time() - start) / max(1, hunt.counts['proved']):.0f} ms for each proved key")
sys.exit(bool(hunt.faults))
