"""Looks over a team's repository without running any of it, for the commands that read only graphs.

root      where the checkout begins
source    what one Python file imports and does when it is imported
modules   which file of the checkout an import means
makers    whether importing a file can make a DAG
choice    which files are taken for tests or scripts
survey    which files are DAG files, and what each needs around it
libraries which installed packages are imported once, for several files
reader    imports each file, with stand-ins and plugins as it needs them
"""
