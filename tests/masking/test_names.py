import json
import re

import pytest

from tests.support.cli import ROOT
from verdag.engine.api.v2.masking import masked
from verdag.gate.redaction import redacted_command, redacted_reply
from verdag.masking.names import sensitive_names


@pytest.mark.parametrize("name", ["password", "AWS_ACCESS_KEY", "keyfile-dict", "Connection String", "dsn", "apiKey"])
def test_the_api_and_bundles_hide_the_same_names(name):
    text = json.dumps({name: "hush-hush", "region": "eu"})
    for shown in (masked(text), redacted_reply(text.encode(), [])):
        assert json.loads(shown) == {name: "***", "region": "eu"}
    assert b"hush" not in redacted_reply(f"connecting with {name}=hush-hush".encode(), [])
    assert redacted_command([f"--{name.replace(' ', '-')}", "hush-hush"])[1] == "***"


def test_the_manual_lists_every_name():
    listed = re.search(r"\n\n(`access_key`.*?)\n\n", (ROOT / "docs/reference/masking.md").read_text(), re.DOTALL)[1]
    assert re.findall(r"\w+", listed) == sorted(sensitive_names().pattern.replace("[-_. ]?", "_").split("|"))
