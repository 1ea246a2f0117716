"""A real Kubernetes API server on loopback, and a kubelet that runs pods as processes."""

import contextlib
import json
import os
import shutil
import signal
import ssl
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import httpx
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.celery import DIRECT
from tests.support.services import free_port, wait_for

PROGRAMS = ("etcd", "kube-apiserver", "kubectl", "helm")
MESSAGE_BYTES = 4096
_ADMIN = "the-admin-of-a-test"
_AUDIT_POLICY = {
    "apiVersion": "audit.k8s.io/v1",
    "kind": "Policy",
    "omitStages": ["RequestReceived"],
    "rules": [{"level": "Metadata", "userGroups": ["system:serviceaccounts"]}],
}


def installed():
    return all(map(shutil.which, PROGRAMS))


class ApiServer:
    """Use it in a `with` block. `.http` speaks as its administrator. It runs the `controllers` that are named."""

    def __init__(self, controllers=()):
        self._controllers = controllers

    def __enter__(self):
        with contextlib.ExitStack() as stack:
            self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="verdag-kubernetes-")))
            self._start(stack)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def _start(self, stack):
        etcd, peers, port = f"http://127.0.0.1:{free_port()}", f"http://127.0.0.1:{free_port()}", free_port()
        self._etcd = etcd
        self.url, self.authority = f"https://127.0.0.1:{port}", self.folder / "apiserver.crt"
        pem = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
        (self.folder / "accounts.key").write_bytes(ec.generate_private_key(ec.SECP256R1()).private_bytes(*pem))
        (self.folder / "tokens.csv").write_text(f"{_ADMIN},admin,1,system:masters\n")
        (self.folder / "audit-policy.json").write_text(json.dumps(_AUDIT_POLICY))
        commands = [
            f"""etcd --data-dir etcd --unsafe-no-fsync --listen-client-urls {etcd} --advertise-client-urls {etcd}
            --listen-peer-urls {peers} --initial-advertise-peer-urls {peers} --initial-cluster default={peers}""",
            f"""kube-apiserver --etcd-servers {etcd} --cert-dir . --bind-address 127.0.0.1 --secure-port {port}
            --advertise-address 127.0.0.1 --endpoint-reconciler-type none --service-cluster-ip-range 10.0.0.0/24
            --token-auth-file tokens.csv --authorization-mode RBAC --disable-admission-plugins ServiceAccount
            --service-account-key-file accounts.key --service-account-signing-key-file accounts.key
            --service-account-issuer {self.url} --watch-cache=false
            --audit-policy-file audit-policy.json --audit-log-path audit.log""",
        ]
        log = stack.enter_context((self.folder / "log").open("w"))

        def launch(command):
            process = subprocess.Popen(command.split(), cwd=self.folder, env=os.environ | DIRECT, stderr=log)
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        _, process = map(launch, commands)

        def ready():
            assert process.poll() is None, (self.folder / "log").read_text()[-4000:]
            with contextlib.suppress(OSError, httpx.TransportError), self._client() as http:
                return http.get("/readyz").is_success

        wait_for(ready, "the API server")
        self.http = stack.enter_context(self._client())
        self.kubeconfig = self.kubeconfig_for("admin", _ADMIN)
        if self._controllers:
            launch(
                f"""kube-controller-manager --kubeconfig {self.kubeconfig.name} --secure-port 0 --leader-elect=false
                --controllers {",".join(self._controllers)}"""
            )

    def _client(self):
        trusted = ssl.create_default_context(cafile=self.authority)
        headers = {"authorization": f"Bearer {_ADMIN}"}
        return httpx.Client(base_url=self.url, verify=trusted, headers=headers, trust_env=False, timeout=120)

    def forget_history(self):
        """So that a watch from any earlier version has expired."""
        for _ in range(2):
            made = self.http.post("/api/v1/namespaces", json={"metadata": {"generateName": "later-"}})
        compaction = {"revision": made.json()["metadata"]["resourceVersion"], "physical": True}
        httpx.post(f"{self._etcd}/v3/kv/compaction", json=compaction, trust_env=False, timeout=120).raise_for_status()

    def requests_by(self, namespace, account):
        """Each that this service account has made, as a verb, a resource such as `pods/log`, and the status."""
        lines = (self.folder / "audit.log").read_text().split("\n")[:-1]
        return [
            (each["verb"], "/".join(filter(None, map(what.get, ("resource", "subresource")))), status["code"])
            for each in map(json.loads, lines)
            if each["user"].get("username") == f"system:serviceaccount:{namespace}:{account}"
            if (what := each.get("objectRef")) and (status := each.get("responseStatus"))
        ]

    def token_of(self, namespace, account):
        path = f"/api/v1/namespaces/{namespace}/serviceaccounts/{account}/token"
        reply = self.http.post(path, json={"spec": {"expirationSeconds": 86_400}})
        return reply.raise_for_status().json()["status"]["token"]

    def kubeconfig_for(self, name, token):
        config = {
            "current-context": "test",
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": name}}],
            "clusters": [
                {"name": "test", "cluster": {"server": self.url, "certificate-authority": str(self.authority)}}
            ],
            "users": [{"name": name, "user": {"token": token}}],
        }
        path = self.folder / f"{name}.kubeconfig"
        path.write_text(json.dumps(config))
        return path

    def call(self, program, *arguments, stdin=None, check=True):
        """kubectl or helm, as the administrator. Gives what it printed."""
        command = [program, "--kubeconfig", self.kubeconfig, *arguments]
        env = os.environ | DIRECT | {"HOME": str(self.folder), "KUBECONFIG": str(self.kubeconfig)}
        done = subprocess.run(command, input=stdin, env=env, capture_output=True, text=True, check=False)
        assert not (check and done.returncode), done.stderr
        return done.stdout


class Kubelet:
    """Use it in a `with` block. It runs the pods that `runs` accepts, and the test plays the others by hand."""

    def __init__(self, api, namespace, *, runs=lambda pod: True, at_once=100):
        self.seen = {}  # every pod that there has been, by uid
        self.processes = {}  # of the pods that are running, by name
        self._http, self._path = api.http, f"/api/v1/namespaces/{namespace}/pods"
        self._runs, self._at_once = runs, at_once
        self._started = set()
        self._lock = threading.RLock()
        self._stop = threading.Event()

    def __enter__(self):
        self._folder = tempfile.TemporaryDirectory(prefix="verdag-kubelet-")
        self._thread = threading.Thread(target=self._work)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._thread.join()
        for process in self.processes.values():
            process.kill()
            process.wait()
        for log in Path(self._folder.name).glob("*/output"):
            print(log.read_text(), end="")  # pytest shows it if the test has failed
        self._folder.cleanup()

    def pods(self, **labels):
        """With `task="load"`, those that have the label `verdag/task=load`."""
        selector = ",".join(f"verdag/{name.rstrip('_')}={value}" for name, value in labels.items())
        return self._http.get(self._path, params={"labelSelector": selector}).raise_for_status().json()["items"]

    def patch(self, pod, change, part=""):
        path, headers = (
            f"{self._path}/{pod['metadata']['name']}{part}",
            {"content-type": "application/merge-patch+json"},
        )
        reply = self._http.patch(path, content=json.dumps(change), headers=headers)
        assert reply.is_success or reply.status_code == 404, reply.text

    def delete(self, pod):
        self._http.delete(f"{self._path}/{pod['metadata']['name']}").raise_for_status()

    def set_status(self, pod, phase, state=None, **fields):
        if state:
            name = pod["spec"]["containers"][0]["name"]
            container = {"name": name, "image": "any", "imageID": "", "ready": False, "restartCount": 0}
            fields["containerStatuses"] = [{**container, "state": state}]
        self.patch(pod, {"status": {"phase": phase, **fields}}, "/status")

    def set_exited(self, pod, code, message=b"", reason="Error", **fields):
        text = message[-MESSAGE_BYTES:].decode(errors="replace")
        exited = {"exitCode": code, "reason": reason if code else "Completed", "message": text}
        self.set_status(pod, "Failed" if code else "Succeeded", {"terminated": exited}, **fields)

    def start(self, pod, **env):
        folder = self._folder_of(pod)
        folder.mkdir()
        (folder / "message").touch()
        with self._lock, (folder / "output").open("w") as output:
            self._started.add(pod["metadata"]["uid"])
            process = self.launch(pod, folder, env, output)
            process.pod = pod
            self.processes[pod["metadata"]["name"]] = process
            self.set_status(pod, "Running", {"running": {}})

    def launch(self, pod, folder, env, output):
        """The process of its first container, whose termination message is `folder / "message"`."""
        container = pod["spec"]["containers"][0]
        mounts = {container["terminationMessagePath"]: str(folder / "message")}
        image = {"PATH": f"{Path(sys.executable).parent}:{os.defpath}", "VERDAG_HOME": str(folder / "home"), **DIRECT}
        env = image | {"HOME": str(folder)} | environment_of(pod) | env
        command = [mounts.get(each, each) for each in container["args"]]
        return subprocess.Popen(command, env=env, cwd=folder, stdout=output, stderr=output)

    def output(self, pod):
        return (self._folder_of(pod) / "output").read_text()

    def message(self, pod):
        return (self._folder_of(pod) / "message").read_bytes()

    def kill(self, pod, code=137, reason="Error"):
        """kill -9, reported with that exit status."""
        with self._lock:
            process = self.processes.pop(pod["metadata"]["name"])
        process.kill()
        process.wait()
        self.set_exited(pod, code, self.message(pod), reason)

    def _folder_of(self, pod):
        return Path(self._folder.name) / pod["metadata"]["uid"]

    def _work(self):
        while not self._stop.wait(0.3):
            with self._lock:
                self._sync({pod["metadata"]["uid"]: pod for pod in self.pods()})

    def _sync(self, pods):
        self.seen.update(pods)
        for name, process in list(self.processes.items()):
            exists = process.pod["metadata"]["uid"] in pods
            if (code := process.poll()) is not None:
                del self.processes[name]
                if exists:
                    self.set_exited(process.pod, code if code >= 0 else 128 - code, self.message(process.pod))
            elif not exists:
                process.send_signal(signal.SIGTERM)
        for uid, pod in pods.items():
            has_room = len(self.processes) < self._at_once and pod["metadata"]["name"] not in self.processes
            if uid not in self._started and has_room and self._runs(pod):
                self.start(pod)


def environment_of(pod):
    return {each["name"]: each["value"].replace("$$", "$") for each in pod["spec"]["containers"][0]["env"]}
