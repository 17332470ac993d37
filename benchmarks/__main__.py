"""Time reta beside its peers: python -m benchmarks [SUITE ...]. Run it on a quiet machine."""

import sys
import warnings
from importlib import import_module

SUITES = ("fits", "calls", "command", "reading", "large", "accuracy", "check_rates")

warnings.simplefilter("ignore")
if __name__ == "__main__":
    for suite in sys.argv[1:] or SUITES:
        print(f"\n## {suite}\n")
        import_module(f"benchmarks.{suite}").main()
