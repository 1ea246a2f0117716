"""Reads from a DAG how to make the trigger of one of its watchers."""

import pickle

from airflow.sdk import DAG

from verdag.core.model.about import WatcherAbout
from verdag.core.model.errors import VerdagError
from verdag.core.model.watchers import TriggerCall
from verdag.extractor.watchers import watchers_of
from verdag.runtime.compiler import LoadedFile
from verdag.runtime.sdk import masking


def trigger_call(dag: DAG, loaded: LoadedFile, wanted: WatcherAbout) -> TriggerCall:
    """The arguments are those of this import, which may read other Variables than the one that made the spec."""
    named = [
        trigger
        for about, trigger in watchers_of(dag, loaded)
        if (about["name"], about["asset_name"], about["asset_uri"])
        == (wanted.name, wanted.asset_name, wanted.asset_uri)
    ]
    if wanted.number >= len(named):
        message = f"{loaded.places.file} no longer gives the watcher `{wanted.name}`."
        raise VerdagError(message, "Define it at every import.")
    classpath, arguments = named[wanted.number].serialize()
    masking.note_arguments(arguments)
    return TriggerCall(classpath, pickle.dumps(arguments), tuple(masking.known))
