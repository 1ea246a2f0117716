import os

from airflow.providers.standard.triggers.file import FileDeleteTrigger
from airflow.sdk import DAG, Asset, AssetWatcher, Variable, task
from helpers import triggers
from helpers.notes import SCRATCH, note


def consumer(name, *watched):
    assets = [Asset(f"{name}{place}", watchers=[AssetWatcher(name, each)]) for place, each in enumerate(watched)]
    with DAG(name, schedule=assets):

        @task
        def use(triggering_asset_events):
            for events in triggering_asset_events.values():
                for event in events:
                    note(f"{name}_used", event.extra)

        use()


consumer("flag", FileDeleteTrigger(str(SCRATCH / "flag"), poke_interval=0.05))
consumer("counter", triggers.Counter())
consumer("fragile", triggers.Fragile(password=os.environ["PHRASE"], login=Variable.get("login_secret")))
consumer("colours", triggers.Colour(colour="red"), triggers.Colour(colour="blue"))
