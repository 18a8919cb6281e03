"""Runs many trials, each fault in turn, at moments that follow from the seed."""

import argparse
import os
import shutil
import sys
import tempfile
import traceback
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

from kubematrix import backends
from kubematrix.model.spec import Spec
from tests.e2e.faults.commands import EARLIER
from tests.e2e.faults.scenarios import OF_COMMANDS, ON_ANY_BACKEND, ON_NATIVE
from tests.e2e.faults.trial import RELEASE
from tests.support import host


def main():
    parser = argparse.ArgumentParser(prog="scripts/dev/fault-campaign", description=__doc__)
    parser.add_argument("--command", choices=["run", *OF_COMMANDS], default="run")
    parser.add_argument("--trials", type=int, help="default: seven of each fault")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--first", type=int, default=0, help="the first trial's number, to repeat one that failed")
    parser.add_argument("--jobs", type=int, default=2, help="trials at once")
    parser.add_argument("--k8s-backend", choices=["native", "kind"], default="native")
    options = parser.parse_args()
    if os.geteuid() != 0:
        parser.error("the campaign needs root")
    backend = options.k8s_backend
    if options.command != "run" and backend != "native":
        parser.error(f"the faults of {options.command} need the native back end")
    scenarios = list(OF_COMMANDS.get(options.command, ON_NATIVE if backend == "native" else ON_ANY_BACKEND).items())
    trials = options.trials or 7 * len(scenarios)
    for release in [RELEASE] if options.command in ("run", "check") else [EARLIER, RELEASE]:
        backends.named(backend).prepare(Spec(release=release))

    def settings():
        # An engine adds devices, routes and rules of its own.
        return {key: value for key, value in host.settings().items() if backend == "native" or "/sys/" in key}

    before = settings()

    def attempt(number):
        name, scenario = scenarios[number % len(scenarios)]
        folder = Path(tempfile.mkdtemp(prefix="kubematrix-trial-"))
        try:
            status, outcomes = scenario(folder, Random(f"{options.seed}/{number}"), backend)
        except Exception:
            print(
                f"trial {number}, {name}: BROKE A RULE. Its files are in {folder}\n{traceback.format_exc()}", flush=True
            )
            return "broke a rule"
        shutil.rmtree(folder)
        print(f"trial {number}, {name}: exit {status}, {outcomes}", flush=True)
        return "finished green" if status == 0 else "ended non-zero"

    with ThreadPoolExecutor(options.jobs) as pool:
        tally = Counter(pool.map(attempt, range(options.first, options.first + trials)))
    unchanged = settings() == before
    what = f"{trials} trials of {options.command} on {backend}, seed {options.seed}"
    print(f"{what}: {dict(tally)}; host unchanged: {unchanged}")
    return int(bool(tally["broke a rule"]) or not unchanged)


if __name__ == "__main__":
    sys.exit(main())
