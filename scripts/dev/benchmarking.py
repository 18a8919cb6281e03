"""What the benchmark scripts share."""

import statistics
import subprocess
import time


def seconds_of(command, **options):
    began = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, **options)
    return time.perf_counter() - began


def medians(rounds, *measures):
    """Takes the measures in turn, so that a change in the machine's load touches them all alike."""
    samples = [[measure() for measure in measures] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*samples, strict=True)]


def show(what, ours, reference, limit=None, unit="s"):
    ratio = ours / reference
    verdict = f" (at most {limit:g}: {'holds' if ratio <= limit else 'MISSED'})" if limit else ""
    print(f"{what}: {ours:.3g} {unit} / {reference:.3g} {unit} = {ratio:.2f}{verdict}", flush=True)
