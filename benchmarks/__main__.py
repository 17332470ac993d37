"""Time reta beside its peers: python -m benchmarks [SUITE ...]. Run it on a quiet machine."""

import sys
import time
import warnings
from importlib import import_module

SUITES = (
    *("fits", "calls", "command", "reading", "large", "means", "validation", "homework", "app"),
    *("accuracy", "check_rates", "totals"),
)

warnings.simplefilter("ignore")
if __name__ == "__main__":
    for suite in sys.argv[1:] or SUITES:
        print(f"\n## {suite}\n")
        start = time.perf_counter()
        import_module(f"benchmarks.{suite}").main()
        print(f"\n{suite} took {time.perf_counter() - start:.0f} s.", file=sys.stderr)
