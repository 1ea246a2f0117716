"""Made-up secrets from each origin, and the ways in which real libraries and programs write them."""

import json
import os
import shlex
import subprocess
from urllib.parse import quote, quote_plus

import jinja2
from airflow.sdk import Connection, Variable
from airflow.sdk.log import mask_secret
from sqlalchemy import URL


def by_hand():
    mask_secret(secret := os.environ["MADE_UP"])
    return secret


ORIGINS = {
    "store": lambda: Connection.get("stored").password,
    "extra": lambda: Connection.get("stored").extra_dejson["accountKey"],  # a name that the SDK does not know
    "key": lambda: Variable.get("private_key"),
    "member": lambda: json.loads(Variable.get("settings"))["db"]["credential"],
    "environment": lambda: Connection.get("inherited").password,
    "unread": lambda: os.environ["AIRFLOW_VAR_API_TOKEN"],
    "backend": lambda: Variable.get("vault_secret"),
    "by_hand": by_hand,
}


def bash(script, text):
    done = subprocess.run(["bash", "-c", script, "-", text], capture_output=True, text=True, check=True)
    return (done.stdout + done.stderr).rstrip("\n")


def template(source, text):
    return jinja2.Template(source).render(text=text)


def between(start, text, end):
    return text.partition(start)[2].rpartition(end)[0]


# Each gives the secret alone, with no URL or name around it by which it could be recognised.
FORMS = {
    "plain": str,
    "get_uri": lambda text: between("u:", Connection(conn_id="", login="u", password=text).get_uri(), "@"),
    "in_extra": lambda text: quote_plus(json.dumps(text)[1:-1]),
    "quote": quote,
    "quote_plus": quote_plus,
    "twice": lambda text: quote(quote(text, safe="")),
    "sqlalchemy": lambda text: between("u:", URL.create("d", "u", text, "h").render_as_string(False), "@"),
    "json": json.dumps,
    "utf8": lambda text: json.dumps(text, ensure_ascii=False),
    "tojson": lambda text: template("{{ text | tojson }}", text),
    "repr": repr,
    "bytes": lambda text: repr(text.encode()),
    "shlex": shlex.quote,
    "command": lambda text: repr([shlex.quote(text)]),
    "xtrace": lambda text: bash('set -x; : "$1"', text.replace("\n", " ")),
    "declare": lambda text: bash("x=$1; declare -p x", text.replace("\n", " ")),
    "printf": lambda text: bash('printf %q "$1"', text.replace("\n", " ")),
    "sql": lambda text: text.replace("'", "''"),
}


def spelled(origin):
    secret = ORIGINS[origin]()
    return " ".join(f"{number}<{form(secret)}>" for number, form in enumerate(FORMS.values()))
