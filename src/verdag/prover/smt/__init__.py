"""All runs of a DAG as formulas, and the solver that searches them."""
