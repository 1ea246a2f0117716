from airflow.triggers.base import BaseTrigger
from spellings import spelled


class Trigger(BaseTrigger):
    def __init__(self, origin):
        super().__init__()
        self.origin = origin

    def serialize(self):
        return f"{__name__}.Trigger", {"origin": self.origin}

    async def run(self):
        self.log.info("trigger %s", text := spelled(self.origin))
        raise ValueError(f"raised {text}")
        yield
