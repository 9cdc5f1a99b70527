"""An npm registry on loopback that has the packages in one folder, and nothing else."""

import json
import tarfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote


def manifest_of(package):
    with tarfile.open(package) as files:
        return json.load(files.extractfile("package/package.json"))


@contextmanager
def npm_registry(folder):
    """Gives its URL, and a list that gets the name of each file that is fetched."""
    pages, fetched = {}, []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            name = unquote(self.path[1:])
            if name.endswith(".tgz"):
                fetched.append(name)
            body = pages.get(name, b"{}")
            self.send_response(200 if name in pages else 404)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        for package in folder.glob("*.tgz"):
            manifest = manifest_of(package) | {"dist": {"tarball": f"{url}/{package.name}"}}
            name, version = manifest["name"], manifest["version"]
            page = {"name": name, "dist-tags": {"latest": version}, "versions": {version: manifest}}
            pages[name] = json.dumps(page).encode()
            pages[package.name] = package.read_bytes()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield url, fetched
        finally:
            server.shutdown()
