- id: verdag-lite-prove
  name: verdag prove
  description: Finds every way in which a DAG can go green over failed work, on the Airflow that you have installed.
  # As `language: python`, pre-commit would install the whole of Verdag. A `--python` in `args` replaces this one.
  entry: lite/run prove --python python3
  language: script
  # The whole folder is proved, since a change to a helper or a contract can bear on any DAG.
  args: [dags]
  pass_filenames: false
  files: (\.py|\.contract\.json|pyproject\.toml)$

- id: verdag-prove
  name: verdag prove
  description: The same for DAGs that run on Verdag's engine. It installs the whole of Verdag, with Airflow 3.3.
  entry: verdag prove
  language: python
  args: [dags]
  pass_filenames: false
  files: (\.py|\.contract\.json|pyproject\.toml)$
