"""An admission webhook on loopback, which a real `kubernetes.ApiServer` calls."""

import base64
import contextlib
import http.server
import json
import ssl
import threading

from tests.support.services import wait_for

_CONFIGURATIONS = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations"


@contextlib.contextmanager
def webhook(api, namespace, review, *, resource="pods", operation="CREATE"):
    """`review` gets the object. It gives None to admit it, or a Status to deny it. If it raises, the call fails."""
    in_force = threading.Event()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            asked = json.loads(self.rfile.read(int(self.headers["content-length"])))
            request = asked.pop("request")
            in_force.set()
            status = None if request["dryRun"] else review(request["object"] or request["oldObject"])
            self.send_response_only(200)
            self.send_header("content-type", "application/json")
            self.end_headers()
            response = {"uid": request["uid"], "allowed": not status, "status": status}
            self.wfile.write(json.dumps(asked | {"response": response}).encode())

    def probe():
        path = f"/api/v1/namespaces/{namespace}/configmaps"
        api.http.post(path, params={"dryRun": "All"}, json={"metadata": {"name": "probe"}}).raise_for_status()
        return in_force.is_set()

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *_: None
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(api.authority, api.authority.with_suffix(".key"))
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        hook = {
            "name": "policy.test.example",
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
            "timeoutSeconds": 30,
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}},
            "clientConfig": {
                "url": f"https://127.0.0.1:{server.server_port}",
                "caBundle": base64.b64encode(api.authority.read_bytes()).decode(),
            },
            "rules": [
                {"apiGroups": [""], "apiVersions": ["v1"], "resources": [what], "operations": [verb]}
                for what, verb in [(resource, operation), ("configmaps", "CREATE")]
            ],
        }
        name = f"{namespace}-{server.server_port}"
        api.http.post(_CONFIGURATIONS, json={"metadata": {"name": name}, "webhooks": [hook]}).raise_for_status()
        try:
            wait_for(probe, "the webhook to be called")
            yield
        finally:
            api.http.delete(f"{_CONFIGURATIONS}/{name}").raise_for_status()
            server.shutdown()
