"""The HTTP API in this process."""

from datetime import UTC, datetime

from fastapi.testclient import TestClient

from verdag.core.model.users import Role, User
from verdag.engine.api.app import create_app
from verdag.engine.store import users


def client_for(store, role="admin", **options):
    """Logged in as a user who is named after the role, or with None not at all. No password is hashed."""
    app = create_app(store)
    client = TestClient(app, **options)
    if role:
        user = User(name=role, role=Role(role), password_hash="", stamp="test", created_at=datetime.now(UTC))
        with store.write() as tx:
            users.add_user(tx, user)
        client.headers["authorization"] = f"Bearer {app.state.guard.tokens.issue(user)}"
    return client
