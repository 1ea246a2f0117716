- id: verdag-prove
  name: verdag prove
  description: Finds every way in which an Airflow DAG can go green over failed work.
  entry: verdag prove
  language: python
  # The whole folder is proved, since a change to a helper or a contract can bear on any DAG.
  args: [dags]
  pass_filenames: false
  files: (\.py|\.contract\.json|pyproject\.toml)$
