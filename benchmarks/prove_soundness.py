"""Compares the prover's findings with an exhaustive search, on seeded random graphs.

python -m benchmarks.prove_soundness [--family branches|roles|fail_fast|mapping|dates] [--graphs 2000]
"""

import argparse
import sys
from collections import Counter

from tests.prover import exhaustive
from tests.prover.graphs import FAMILIES, random_case
from verdag.prover import prove


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--family", default="branches", choices=FAMILIES)
    parser.add_argument("--graphs", type=int, default=2000)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--most-states", type=int, default=10**9, help="leave out graphs that have more")
    options = parser.parse_args()
    totals, wrong, left_out = Counter(), 0, 0
    for seed in range(options.first, options.first + options.graphs):
        spec, contract = random_case(options.family, seed)
        try:
            expected = exhaustive.findings(spec, contract, options.most_states)
        except exhaustive.TooLarge:
            left_out += 1
            continue
        proof = prove(spec, contract, repairs=False)
        found = {(finding.kind.value, finding.task_id) for finding in proof.findings}
        totals.update(kind for kind, _ in expected)
        if found != expected or not proof.complete:
            wrong += 1
            print(
                f"seed {seed}: missed {expected - found}, false {found - expected}, open {proof.undecided}", flush=True
            )
    print(f"{options.graphs - left_out} graphs, {wrong} differ, {left_out} left out. Findings: {dict(totals)}")
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main())
