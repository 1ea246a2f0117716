"""python -m benchmarks.chaos [FAULTS] [SEED] [INSTALLATION...]: the faults are shared out among the installations."""

import random
import subprocess
import sys
import time
from collections import Counter

from benchmarks.chaos.faults import INSTALLATIONS
from benchmarks.chaos.load import RUNS_AT_ONCE, Load

SETTLING_SECONDS = 600
NOT_IN_A_LOG = ("Traceback", "A bug in Verdag")


def storm(site, store, count, *, kills_tasks):
    """Gives what went wrong."""
    rng, server = site.rng, site.servers[0]
    load = Load(server, store, site.folder(), random.Random(rng.random()))
    load.start()
    done = Counter()
    for _ in range(count):
        written = load.written()
        server.wait_for(lambda: load.written() > written, "work to go on")  # noqa: B023
        time.sleep(rng.uniform(0, 0.6))
        name, fault = rng.choice(list((site.deadly if kills_tasks and rng.random() < 0.6 else site.harmless).items()))
        fault()
        done[name] += 1
    load.triggering = False
    load.join(SETTLING_SECONDS)
    errors = list(load.errors(kills_tasks=kills_tasks))
    ends = Counter(
        (dag_id, getattr(load.read(run_id)[0], "decision", None)) for run_id, (dag_id, _) in load.runs.items()
    )
    lost = Counter(each.reason.why.value for run_id in load.runs for each in load.failed_tries(run_id))
    print(f"  {count} faults {'of every kind' if kills_tasks else 'that may cost no work'}: {dict(done)}")
    print(f"    Runs: {', '.join(f'{n} {dag_id} {end}' for (dag_id, end), n in sorted(ends.items(), key=str))}.")
    print(f"    {len(load.starts_when_finished)} tasks succeeded. Lost tries: {dict(lost) or 'none'}.")
    print(f"    {len(errors)} errors.", *errors, sep="\n    ", flush=True)
    return errors


def main(faults="500", seed="0", *names):
    names, errors = names or list(INSTALLATIONS), []
    for number, name in enumerate(names):
        print(name, flush=True)
        count = len(range(number, int(faults), len(names)))
        with INSTALLATIONS[name](random.Random(f"{seed} {name}")) as site, site.servers[0].store() as store:
            site.servers[0].wait_for_dags(*RUNS_AT_ONCE)
            site.servers[0].cli("variables", "set", "currency", "EUR")
            for dag_id in RUNS_AT_ONCE:
                site.servers[0].cli("dags", "unpause", dag_id)
            try:
                found = storm(site, store, count // 2, kills_tasks=False)
                found += storm(site, store, count - count // 2, kills_tasks=True)
            except (AssertionError, subprocess.TimeoutExpired) as error:  # a server hangs, or has ended by itself
                found = [f"{name}: {str(error).splitlines()[0]}"]
            found += [f"{name}: {words}" for each in site.servers for words in NOT_IN_A_LOG if words in each.log]
            if found:
                print(*(each.log for each in site.servers), sep="\n", file=sys.stderr)
            errors += found
    print(f"{faults} faults, {len(errors)} errors.", *errors, sep="\n")
    return bool(errors)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
