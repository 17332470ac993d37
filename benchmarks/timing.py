"""Time some work and its peers in one run, and check that they give the same number."""

import gc
import math
import time


def best(work, budget=0.15):
    """The least time of several runs, and the answer. Work of over a second is run once."""
    times = []
    while sum(times) < (1 if len(times) < 3 else budget) and len(times) < 300:
        start = time.perf_counter()
        answer = work()
        times.append(time.perf_counter() - start)
        if times[-1] > 0.2:
            gc.collect()  # some peers leave gigabytes in reference cycles
    return min(times), answer


def shown(seconds):
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def heading():
    print("| Work | reta | Fastest peer | Ratio | Other peers |\n|---|---|---|---|---|")


def race(name, ours, peers, tolerance=1e-6):
    """Print a row. A peer is a function to time, or the (seconds, answer) that R gave."""
    seconds, answer = best(ours)
    found = []
    for peer, work in peers.items():
        if work is None:
            continue
        took, theirs = best(work) if callable(work) else work
        agrees = answer is None or theirs is None or math.isclose(answer, theirs, rel_tol=tolerance)
        note = "" if agrees else f" (DISAGREES: {theirs} against {answer})"
        found.append((took, f"{peer} {shown(took)}{note}"))
    found.sort()
    fastest, ratio = (found[0][1], f"{found[0][0] / seconds:.1f}x") if found else ("none", "")
    others = ", ".join(text for _, text in found[1:])
    print(f"| {name} | {shown(seconds)} | {fastest} | {ratio} | {others} |", flush=True)
