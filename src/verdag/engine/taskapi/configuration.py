"""Variables and Connections. The environment and the secrets backends have been asked already."""

from msgspec.structs import asdict

from verdag.core.model.configuration import Variable
from verdag.core.model.ports import Message
from verdag.engine.operations.configuration import VariableEditor
from verdag.engine.store import connections, variables
from verdag.engine.taskapi.calls import OK, Call, Handler, error


def get_variable(call: Call, request: Message) -> Message:
    with call.store.read() as tx:
        found = variables.find_variable(tx, call.cipher, request["key"])
    if found is None:
        return error("VARIABLE_NOT_FOUND", key=request["key"])
    return {"type": "VariableResult", "key": found.key, "value": found.value}


def get_variable_keys(call: Call, request: Message) -> Message:
    with call.store.read() as tx:
        keys = variables.variable_keys(tx, request.get("prefix") or "")
    page = keys[request.get("offset", 0) :][: request.get("limit", 1000)]
    return {"type": "VariableKeysResult", "keys": page, "total_entries": len(keys)}


def put_variable(call: Call, request: Message) -> None:
    with call.store.write() as tx:
        call.guard_shared(tx)
        VariableEditor.lock(tx)
        new = Variable(request["key"], request.get("value"), request.get("description"))
        variables.save_variable(tx, call.cipher, new)


def delete_variable(call: Call, request: Message) -> Message:
    with call.store.write() as tx:
        call.guard_shared(tx)
        VariableEditor.lock(tx)
        variables.delete_variable(tx, request["key"])
    return OK


def get_connection(call: Call, request: Message) -> Message:
    with call.store.read() as tx:
        found = connections.find_connection(tx, call.cipher, request["conn_id"])
    if found is None:
        return error("CONNECTION_NOT_FOUND", conn_id=request["conn_id"])
    return {"type": "ConnectionResult"} | {name: each for name, each in asdict(found).items() if name != "description"}


HANDLERS: dict[str, Handler] = {
    "GetVariable": get_variable,
    "GetVariableKeys": get_variable_keys,
    "PutVariable": put_variable,
    "DeleteVariable": delete_variable,
    "GetConnection": get_connection,
}
