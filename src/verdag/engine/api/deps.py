"""What a route can ask for. The guard has checked the login and the role before any of this runs."""

from typing import Annotated

from fastapi import Depends, Request

from verdag.core.model.users import User
from verdag.engine.store.database import Store


async def _store(request: Request) -> Store:
    store: Store = request.app.state.store
    return store


async def _user(request: Request) -> User:
    user: User = request.state.user
    return user


async def _from_browser(request: Request) -> bool:
    return "authorization" not in request.headers


StoreDep = Annotated[Store, Depends(_store)]
UserDep = Annotated[User, Depends(_user)]
FromBrowser = Annotated[bool, Depends(_from_browser)]  # the UI sends the cookie, and scripts a header
