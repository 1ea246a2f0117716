name: verdag prove
description: Finds every way in which an Airflow DAG can go green over failed work, and annotates the pull request.
inputs:
  path:
    description: A DAG file, or a folder of them.
    default: dags
  python:
    description: The Python that has your Airflow.
    default: python
  args:
    description: More flags of `verdag prove`, with spaces between them.
    default: ""
runs:
  using: composite
  steps:
    - shell: bash
      # The inputs pass through variables, so that the shell never takes them for code.
      env:
        DAGS: ${{ inputs.path }}
        PYTHON: ${{ inputs.python }}
        ARGS: ${{ inputs.args }}
      run: |
        set -o noglob
        "$GITHUB_ACTION_PATH/lite/run" prove --python "$PYTHON" --format github $ARGS -- "$DAGS"
