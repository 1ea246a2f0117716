"""What `verdag explain` says."""

from verdag.engine.stored_run import read_stored_run


def why(engine, run, name):
    with engine.store.read() as tx:
        explained = read_stored_run(engine.store, tx, engine.read(run)).explanation()
    return explained.sentence(engine.instances(run)[name])
