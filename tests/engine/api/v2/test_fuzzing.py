"""Requests that schemathesis makes from Airflow's spec. FUZZ_EXAMPLES=50 sends that many to every operation."""

import os
import random

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from tests.engine.api.v2.spec import check_reply, spec
from tests.engine.api.v2.test_surface import IDS

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 0))
QUICK_OPERATIONS, QUICK_EXAMPLES = 10, 6


@pytest.mark.slow
def test_no_generated_request_is_a_server_error(api):
    schema = schemathesis.openapi.from_dict(spec()).exclude(path_regex="/auth/|/wait$")
    # Deleting comes last, so that the others find something to work on.
    chosen = sorted(
        (each.ok() for each in schema.get_all_operations()), key=lambda each: each.method.upper() == "DELETE"
    )
    if not EXAMPLES:
        chosen = random.Random(1).sample(chosen, QUICK_OPERATIONS)
    modes = list(schemathesis.GenerationMode) if EXAMPLES else [schemathesis.GenerationMode.POSITIVE]
    statuses = []

    for operation in chosen:

        @settings(
            max_examples=EXAMPLES or QUICK_EXAMPLES, suppress_health_check=list(HealthCheck), phases=[Phase.generate]
        )
        @given(st.one_of([operation.as_strategy(generation_mode=mode) for mode in modes]), st.integers(0, 3))
        def send(case, unknown_ids):
            if unknown_ids < 3:
                case.path_parameters = {name: IDS.get(name, 1) for name in case.path_parameters}
            request = case.as_transport_kwargs(base_url="http://testserver")
            body = {"json": request["json"]} if "json" in request else {}
            response = api.client.request(request["method"], request["url"], params=request["params"], **body)
            statuses.append(response.status_code)
            assert response.status_code < 500 or response.status_code == 501, response.text
            if unknown_ids < 3:
                check_reply(request["method"], response.url.path, response)

        send()

    print(f"{len(statuses)} requests, {sum(status < 300 for status in statuses)} of them successful")
    assert 200 in statuses
