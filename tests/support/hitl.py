"""Tasks that ask people, on the real scheduler and store, without their processes."""

from tests.support.operating import Ops
from verdag.core.model.hitl import Person
from verdag.core.model.instances import Resumption
from verdag.engine.operations import answering

ADA = Person("ada", "ada")
GO_ON = Resumption("execute_complete", {})


def request(subject="Deploy?", options=("Approve", "Reject"), **fields):
    """As the Task SDK sends it."""
    return {"type": "CreateHITLDetailPayload", "subject": subject, "options": list(options), **fields}


class Asking(Ops):
    def post(self, name, run=None, **fields):
        """The request alone, after which an operator calls its notifiers."""
        reply = self.api.answer(self.live(run)[name], request(**fields))
        assert reply["type"] == "HITLDetailRequestResult", reply

    def park(self, name, run=None, timeout=None):
        self.end(name, "awaiting_input", run, resumption=GO_ON, response_timeout=timeout)

    def asks(self, name, run=None, timeout=None, **fields):
        self.begin(name, run)
        self.post(name, run, **fields)
        self.park(name, run, timeout)

    def answer(self, run, task_id, *options, map_index=-1, **params_input):
        def give(op):
            asked = answering.open_request(op, run, (task_id, map_index))
            return answering.answer(op, asked, ADA, options, params_input)

        return self.do(give)

    def event(self, name, run=None):
        """What the resumed attempt is told."""
        return self.live(run)[name].resumption.event
