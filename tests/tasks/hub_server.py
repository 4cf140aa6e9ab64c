"""A Hub on loopback that has one data set, under the published one's name."""

import io
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pyarrow
import pyarrow.parquet

COMMIT = "a" * 40


def as_parquet(rows):
    file = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), file)
    return file.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server, unquote(urlsplit(self.path).path)
        hub.requests.append(path)
        if hub.hang_on and hub.hang_on in path:
            hub.closing.wait()
        elif self.headers.get("Authorization") == "Bearer revoked":
            why = "Invalid credentials in Authorization header"
            self.reply(401, headers={"X-Error-Message": why})
        elif hub.status:
            self.reply(hub.status)
        elif path.startswith("/cdn/"):
            commit, name = path.removeprefix("/cdn/").split("/", 1)
            self.reply(200, hub.commits[commit][name])
        elif "/bethgelab/REFUTE/" not in path:
            self.reply(401, headers={"X-Error-Code": "RepoNotFound"})
        elif "/resolve/" in path:
            self.reply(302, headers={"Location": "/cdn/" + path.split("/resolve/")[1]})
        else:
            revision = path.split("/revision/")[1]
            if (commit := hub.branches.get(revision, revision)) not in hub.commits:
                self.reply(404, headers={"X-Error-Code": "RevisionNotFound"})
                return
            files = [{"rfilename": name} for name in hub.commits[commit]]
            info = {"id": "bethgelab/REFUTE", "sha": commit, "siblings": files}
            self.reply(200, json.dumps(info | {"cardData": hub.card}).encode())

    def reply(self, status, body=b"", headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


class HubServer(ThreadingHTTPServer):
    """`files` are those of the main branch, by name."""

    def __init__(self, files):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.card = None
        self.branches, self.commits = {"main": COMMIT}, {COMMIT: files}
        self.requests, self.status, self.hang_on = [], None, None
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self.closing.set()
        self.shutdown()
        self.server_close()
