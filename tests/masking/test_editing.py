"""The API masks a secret inside the text of a Variable or a Connection, and an edit around it keeps it."""

import json

import pytest

from tests.support.api import client_for
from verdag.core.model.errors import InvalidInput
from verdag.engine.api.v2.masking import masked, unmasked
from verdag.engine.secret_key import Cipher
from verdag.engine.store.connections import find_connection

URL = "https://etl:Zq%40word@old.invalid/sales"


def test_a_url_in_a_connection_is_masked_and_kept(store):
    admin = client_for(store)
    sent = {"connection_id": "web", "conn_type": "http", "host": URL, "extra": json.dumps({"mirror": URL})}
    shown = admin.post("/api/v2/connections", json=sent).json()
    assert shown["host"] == json.loads(shown["extra"])["mirror"] == "https://etl:***@old.invalid/sales"
    assert admin.patch("/api/v2/connections/web", json=shown | {"login": "new"}).status_code == 200
    with store.read() as tx:
        kept = find_connection(tx, Cipher(store.settings), "web")
    assert (kept.login, kept.host, kept.extra) == ("new", URL, sent["extra"])


@pytest.mark.parametrize(
    "stored",
    [
        json.dumps({"url": URL, "size": "small"}),
        json.dumps({"urls": [URL, "small"]}),
        json.dumps({"env": [{"name": "API_KEY", "value": "Zq", "size": "small"}]}),
        f"size=small\npassword=Zq\nurl={URL}\n",
    ],
)
def test_an_edit_beside_a_mask_keeps_the_secret(stored):
    assert "Zq" not in masked(stored)
    assert unmasked(masked(stored).replace("small", "large"), stored) == stored.replace("small", "large")


@pytest.mark.parametrize(
    ("stored", "old", "new"),
    [
        (URL, "old.invalid", "new.invalid"),
        (json.dumps({"url": URL}), "old.invalid", "new.invalid"),
        (json.dumps({"name": "API_KEY", "value": "Zq"}), "API_KEY", "REGION"),
        ("[a]\npassword=one\n[b]\npassword=two", "[a]\npassword=***\n", ""),
    ],
)
def test_an_edit_that_would_lose_or_move_a_secret_is_refused(stored, old, new):
    with pytest.raises(InvalidInput, match="which stored secret"):
        unmasked(masked(stored).replace(old, new), stored)
