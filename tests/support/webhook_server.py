"""A loopback receiver of JSON notifications."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class WebhookServer(ThreadingHTTPServer):
    """Accepts POST requests at the Apprise URL `url`.

    Attributes:
        status_code: The status of every response.
        request_count: The number of requests so far.
        messages: The JSON body of each request that was answered with 200.
    """

    SECRET = "s3cr3t-token"

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _RequestHandler)
        self.status_code, self.request_count, self.messages = 200, 0, []
        self.url = f"json://127.0.0.1:{self.server_port}/{self.SECRET}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _RequestHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.request_count += 1
        if self.server.status_code == 200:
            self.server.messages.append(message)
        self.send_response(self.server.status_code)
        self.end_headers()

    def log_message(self, *_):
        pass
