#!/usr/bin/env bash
# Builds the wheel, installs it with nothing else outside the checkout, and uses it there.
# The argument is the Python to use it with: by default, that of the checkout.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
uv=$checkout/.venv/bin/uv
python=${1:-$checkout/.venv/bin/python}
elsewhere=$(mktemp -d)
trap 'rm -rf "$elsewhere"' EXIT
cd "$elsewhere"

"$uv" build --quiet --wheel --python "$checkout/.venv/bin/python" --out-dir dist "$checkout"
"$uv" venv --quiet --python "$python" venv
"$uv" pip install --quiet --python venv --compile-bytecode --constraint "$checkout/constraints.txt" dist/*.whl
cp "$checkout/examples/orders.py" .

export VERDAG_HOME=$elsewhere/home
expect() {
  local status=0
  venv/bin/verdag "${@:2}" >output 2>&1 || status=$?
  ((status == $1)) || { cat output; echo "verdag ${*:2} exited with $status, not $1"; exit 1; }
}
expect 0 run orders.py --html run.html
expect 2 run orders.py --conf '{"feed": "corrupt"}'
expect 2 prove orders.py --html proof.html
venv/bin/python -c 'import verdag.engine.api.app, verdag.engine.server'
echo "The wheel works outside the checkout, on $(venv/bin/python --version)."
