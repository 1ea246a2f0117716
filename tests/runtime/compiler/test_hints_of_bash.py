"""The hints that come from a Bash command, and from the scripts that it runs."""

import subprocess

from tests.runtime.compiler.test_hints_of_code import by_case, check, hints_of_operators

SCRIPTS = {
    "skips.sh": "#!/bin/bash\r\n[ -s rows ] || exit 99\r\n",
    "calm.sh": "#!/bin/bash\n# never does exit 99\nset -e\ncase $1 in\n  a) echo;;\n  *.py) echo;;\nesac\n",
    "outer.sh": "bash ./outer.sh; source ./skips.sh",
    "skips.py": "import sys, codes\ndef main():\n    return codes.SKIP if sys.argv else 0\nsys.exit(main())",
    "beside.py": "from codes import leave\nif __name__ == '__main__':\n    leave()",
    "codes.py": "import sys\nSKIP = 99\ndef leave(): sys.exit(SKIP)",
    "calm.py": "import sys, pandas\ndef main():\n    print(99)\nif __name__ == '__main__':\n    sys.exit(main())",
    "computed.py": "import sys\nsys.exit(int(sys.argv[1]))",
    "fails.py": "import sys\nif sys.argv: sys.exit('no rows')",
}
COMMANDS = {
    "": [
        "true",
        "rm -rf /tmp/{{ ds }} $HOME/x.sh && mkdir -p /tmp/x 2>&1 >/dev/null",
        "cd /opt/dbt && /opt/venv/bin/dbt run --vars '{{ params.vars }}' | tee log",
        'A=$(date +%F) B=`date` sudo -u etl psql -c "select $((1 + 2)) from $(echo "t")"',
        "if [ -d x ] && [ -d y ]; then rm -r x; fi",
        "for each in a.sh b.py; do echo $each; done",
        "test -f x || true",
        "cat <<EOF\n$x it's\nEOF\necho",
        "{% for n in range(3) %}\necho {{ n }}\n{% endfor %}",
        "ls {% if ds %} {{ params.flag }} {% endif %}",
        "exit 0",
        "false || true",
        "chmod +x skips.sh ",
        "./calm.sh ",
        "python calm.py",
        "python -m json.tool x",
        "python -c 'import os; print(1)'",
        "source venv/bin/activate; dbt run",
    ],
    "skip": [
        "ls || exit 99",
        "code=99; ls || exit $code",
        "bash -c 'ls || exit 99'",
        "python -c 'import sys; sys.exit(99)'",
        "./skips.sh ",
        'rows="$(./skips.sh now)"',
        "flock /tmp/lock ./skips.sh ",
        "bash -eo pipefail outer.sh ",
        "timeout 5m uv run python3 -u skips.py {{ ds }}",
        "python -m skips",
        "cd .. && python scripts/beside.py",
        "/opt/airflow/dags/scripts/skips.sh ",
        "{% if ds %} echo {% else %} ./skips.sh {% endif %}",
        "scripts/skips.sh",
    ],
    "skip never": ["exit 99"],
    "doubt raise": [
        "{{ params.command }}",
        "$COMMAND --now",
        "$(cat command)",
        'eval "$x"',
        'bash -c "{{ params.command }}"',
        "cat x | bash",
        "exit {{ params.code }}",
        "python /opt/jobs/absent.py",
        "python {{ params.script }}",
        "python -m absent",
        "python -c 'import codes; codes.leave()'",
        "python computed.py",
        "./absent ",
        "echo 'open",
        'echo "' + "$(date)" * 60,
    ],
    "never raise": [
        "exit 1",
        "false",
        "echo failed; exit 1",
        "echo 'a; exit 0' >&2 && exit 2",
        'set -euo pipefail\necho "failed on {{ ds }}"\nexit 1\necho\n',
        "false && echo",
        "/bin/false",
        "ls nothing || true; exit 1",
        "echo failed | cat\nls || echo && false",
        "false || exit 1",
        'echo "failed at $(date)" $(exit 0); exit 1',
    ],
    "raise": [
        "test -f x",
        "[ -s x ] && echo",
        "true || exit 1",
        "ls nothing && exit 1; echo",
        "false; echo",
        "false | cat",
        "true || false",
        "true || echo | false",
        "true && exit 1 | cat",
        "ls nothing || exit 0; exit 1",
        "exit 1 &",
        "(exit 1); echo",
        "exit 0; exit 1",
        "trap 'exit 0' EXIT; exit 1",
        "exec true; exit 1",
        "set -n; exit 1",
        "echo {{ params.text }}; exit 1",
        "python fails.py",
    ],
}
HEAD = """
    NAME = "rows"
    def formatted(x=0): return f"test -s {NAME} {x}"
    def held(x=0):
        command = "exit 1"
        return command
    def either(x=0): return "exit 1" if x else "true"
    def given(x="exit 1"): return x
    class Rewrites(BashOperator):
        def execute(self, context):
            self.bash_command = context["params"]["command"]
            return super().execute(context)
"""
OPERATORS = {
    "never raise": ["task.bash(lambda: 'echo failed; exit 1', ID)()", "task.bash(held, ID)()"],
    "raise": ["task.bash(formatted, ID)()", "task.bash(either, ID)()"],
    "skip": ["BashOperator.partial(ID).expand(bash_command=['true', 'exit 99'])"],
    "doubt raise": [
        "task.bash(given, ID)()",
        "task.bash(lambda x=0: '%s now' % x, ID)()",
        "BashOperator(ID, bash_command=rows)",
        "BashOperator.partial(ID).expand(bash_command=rows)",
        "Rewrites(ID, bash_command='exit 1')",
    ],
    "": [
        "task.bash(lambda x=0: f'rm -rf {x}', ID)()",
        "task.bash(lambda *x: ' '.join(['dbt', *x]), ID)()",
        "task.bash(lambda x=0: 'ls {}'.format(x), ID)()",
        "BashOperator.partial(ID).expand(bash_command=['true'])",
    ],
}


def test_the_hints_of_a_command(compiler):
    for name, source in SCRIPTS.items():
        compiler.write(f"dags/scripts/{name}", source)
    folder = str(compiler.folder / "dags/scripts")
    cases = {f"BashOperator(ID, cwd=FOLDER, bash_command={text!r})": hints for text, hints in by_case(COMMANDS).items()}
    cases |= by_case(OPERATORS)
    check(hints_of_operators(compiler, f"{HEAD}    FOLDER = {folder!r}", cases), cases)


PROGRAMS = {
    "skip": [
        "bash_command='{{ dag.folder }}/bin/check'",
        "bash_command='cd {{ dag.folder }} && ./bin/check'",
        "bash_command='$DAGS/bin/check'",
        "bash_command='/opt/project/jobs/bin/deep'",
        "bash_command='flock /tmp/lock $DAGS/bin/check'",
        "bash_command='check'",
        "bash_command='$DAGS/bin/outer'",
        "bash_command='tool', env={'PATH': '/opt/project/tools:/bin'}",
        "bash_command='export PATH=$TOOLS:$PATH; tool'",
    ],
    "": [
        "bash_command='$VENV/bin/dbt run'",
        "bash_command='/bin/ls'",
        "bash_command='tool'",
        "bash_command='notes; dbt run', env={'PATH': '/opt/project/tools:/bin'}",
        "bash_command='$DAGS/bin/calm'",
    ],
}


def test_a_program_may_be_the_projects_script_of_that_name(compiler):
    for name in ("dags/bin/check", "jobs/bin/deep", "tools/tool", "tools/notes", "venv/bin/dbt"):
        compiler.write(name, "exit 99").chmod(0o755 if name == "tools/tool" else 0o644)
    compiler.write("venv/pyvenv.cfg", "")
    compiler.write("dags/bin/outer", "PATH=$(dirname $0)/../../tools tool")
    compiler.write("dags/bin/calm", "calm --again")
    cases = {f"BashOperator(ID, {given})": hints for given, hints in by_case(PROGRAMS).items()}
    check(hints_of_operators(compiler, "", cases), cases)


def test_bash_itself_fails_each_command_that_is_said_never_to_succeed(tmp_path):
    for command in COMMANDS["never raise"]:
        assert subprocess.run(["bash", "-c", command], cwd=tmp_path, capture_output=True).returncode, command
