"""The Helm chart, applied to a `kubernetes.ApiServer`."""

import uuid

import yaml

from tests.support.cli import ROOT

CHART = ROOT / "deploy" / "chart"


def new_namespace(api):
    """It admits only restricted pods."""
    namespace = f"test-{uuid.uuid4().hex[:8]}"
    labels = {f"pod-security.kubernetes.io/{mode}": "restricted" for mode in ("enforce", "warn")}
    api.http.post("/api/v1/namespaces", json={"metadata": {"name": namespace, "labels": labels}}).raise_for_status()
    return namespace


def install(api, *values):
    """Applies the chart to a new namespace. Gives its name and the objects by kind, without the triggerer."""
    namespace = new_namespace(api)
    values = ",".join(["image=verdag:test", "existingSecret=verdag", *values])
    rendered = api.call("helm", "template", "verdag", CHART, "--namespace", namespace, "--set", values)
    api.call("kubectl", "apply", "--validate=strict", "--warnings-as-errors", "-f", "-", stdin=rendered)
    objects = (each for each in yaml.safe_load_all(rendered) if each)
    return namespace, {each["kind"]: each for each in objects if each["metadata"]["name"] != "verdag-triggerer"}


def account_of(api, namespace, name="verdag"):
    """A kubeconfig file. By default it is the servers' account."""
    return api.kubeconfig_for(f"{namespace}-{name}", api.token_of(namespace, name))
