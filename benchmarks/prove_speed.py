"""Times the proof of 1,000-task DAGs against compiling their files.

python benchmarks/prove_speed.py [--tasks 1000] [--repeat 3] [SHAPE...]

Both are whole commands, in CPU seconds with their child processes: `verdag compile FILE`, and `verdag prove --json`
on the dag.json that it printed. The proof includes every witness and repair. Exits with 1 if a ratio reaches 3.
"""

import argparse
import json
import resource
import statistics
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

HEAD = """
import random

from airflow.providers.standard.operators.python import BranchPythonOperator, PythonOperator
from airflow.sdk import DAG, chain, task
from airflow.sdk.exceptions import AirflowSkipException

N = {tasks}
chance = random.Random(1)

def work(): pass
def optional(params):
    if params: raise AirflowSkipException
def choose(params): return params["side"]

def step(name, code=work, **arguments):
    return PythonOperator(task_id=f"t{{name}}", python_callable=code, **arguments)

def cleanup():
    return step("cleanup", trigger_rule="all_done")

def layered(make):
    made = []
    for number in range(N - 1):
        made.append(make(number))
        above = made[max(number - number % 25 - 50, 0) : number - number % 25]
        chance.sample(above, min(len(above), chance.randint(1, 3))) >> made[-1]
    return [each for each in made if not each.downstream_task_ids]

def mixed(rules, branches, skips):
    def make(number):
        rule = chance.choice(rules) if chance.random() < 0.2 else "all_success"
        if chance.random() < branches:
            return BranchPythonOperator(task_id=f"t{{number}}", python_callable=choose, trigger_rule=rule)
        return step(number, optional if chance.random() < skips else work, trigger_rule=rule)
    return make

with DAG("shape", schedule=None, fail_fast={fail_fast}):
"""
USUAL = '["none_failed", "none_failed_min_one_success", "all_done"]'
EVERY = f'{USUAL} + ["one_success", "one_failed", "all_failed", "none_skipped", "all_skipped", "one_done"]'
SHAPES = {
    "chain": "chain(*map(step, range(N)))",
    "chain_cleanup": "chain(*map(step, range(N - 1)), cleanup())",
    "chain_fail_fast": "chain(*map(step, range(N)))",
    "fan_cleanup": 'step("start") >> [step(number) for number in range(N - 2)] >> cleanup()',
    "layers": "layered(step)",
    "layers_cleanup": "layered(step) >> cleanup()",
    "wide_branch": """
        pick = BranchPythonOperator(task_id="pick", python_callable=choose)
        pick >> [step(number) for number in range(N - 2)] >> step("join", trigger_rule="none_failed_min_one_success")
    """,
    "pipelines": """
        last = cleanup()
        for number in range(N // 5):
            pick = BranchPythonOperator(task_id=f"pick{number}", python_callable=choose)
            join = step(f"{number}.join", trigger_rule="none_failed_min_one_success")
            step(f"{number}.wait", optional) >> pick >> [step(f"{number}.a"), step(f"{number}.b")] >> join >> last
    """,
    "mapped": """
        last = cleanup()
        for number in range(N // 3):
            items = task(task_id=f"list{number}")(work)()
            task(task_id=f"each{number}")(lambda item: item).expand(item=items) >> step(number) >> last
    """,
    "layers_mixed": f"layered(mixed({USUAL}, branches=0.02, skips=0.02)) >> cleanup()",
    "layers_every_rule": f"layered(mixed({EVERY}, branches=0.02, skips=0.02))",
}


def source(shape, tasks):
    body = textwrap.indent(textwrap.dedent(SHAPES[shape]).strip(), "    ")
    return HEAD.format(tasks=tasks, fail_fast="fail_fast" in shape) + body + "\n"


def timed(*arguments):
    def used():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    done = subprocess.run([sys.executable, "-m", "verdag", *arguments], capture_output=True, text=True, check=False)
    if not done.stdout:
        sys.exit(done.stderr)
    return used() - before, done.stdout


def measure(shape, folder, options):
    file, spec = folder / f"{shape}.py", folder / f"{shape}.json"
    file.write_text(source(shape, options.tasks))
    compiling, proving = [], []
    for _ in range(options.repeat):
        seconds, printed = timed("compile", file)
        compiling.append(seconds)
        spec.write_text(printed)
        seconds, printed = timed("prove", spec, "--json", "--time-limit", "600")
        proving.append(seconds)
    return statistics.median(compiling), statistics.median(proving), json.loads(printed)["dags"][0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--tasks", type=int, default=1000)
    parser.add_argument("--repeat", type=int, default=3)
    options = parser.parse_args()
    print(f"{'shape':18} {'compile':>8} {'prove':>8} {'ratio':>6} {'findings':>9} {'causes':>7}  complete")
    worst = 0
    with tempfile.TemporaryDirectory() as folder:
        for shape in options.shapes or SHAPES:
            compiling, proving, proof = measure(shape, Path(folder), options)
            worst = max(worst, proving / compiling)
            counts = f"{len(proof['findings']):9} {len(proof['causes']):7}  {proof['complete']}"
            print(f"{shape:18} {compiling:7.2f}s {proving:7.2f}s {proving / compiling:6.2f} {counts}", flush=True)
    return worst >= 3


if __name__ == "__main__":
    sys.exit(main())
