"""Claude behind a gateway, Bedrock, Vertex AI or Foundry. The script is that of `mock_servers`."""

import base64
import json
import struct
import zlib

from tests.support.mock_anthropic import _events, _message
from tests.support.mock_servers import MockServer, _Handler

BEDROCK = "/invoke-with-response-stream"
VERTEX = ":streamRawPredict"
WITHOUT_EFFORT = ("haiku-4-5", "sonnet-4-5")


class MockClaudeCloud(MockServer):
    """Unlike MockAnthropic, it records credentials whole."""

    paths = ("/v1/messages", BEDROCK, VERTEX)

    def __init__(self):
        super().__init__()
        self.RequestHandlerClass = _StreamingHandler

    def model_of(self, request):
        if request["path"].endswith(BEDROCK):
            return request["path"].split("/")[-2]
        if request["path"].endswith(VERTEX):
            return request["path"].removesuffix(VERTEX).rpartition("/")[2]
        return request["body"]["model"]

    def post(self, request, raw):
        with self._lock:
            self.requests.append(request)
            entry = next((entry for entry in self.script if entry.get("repeat", 1)), {})
            entry["repeat"] = entry.get("repeat", 1) - 1
        model = self.model_of(request)
        has_effort = "effort" in request["body"].get("output_config", {})
        if has_effort and any(name in model for name in WITHOUT_EFFORT):
            entry = {"status": 400, "message": "This model does not support the effort parameter."}
        if "status" in entry:
            message = entry.get("message", "Refused")
            return entry["status"], {"message": message, "error": {"message": message}}, {}
        message = _message(request["body"], {"model": model, **entry}, len(raw))
        return 200, list(_events(message, entry)), {}


class MockTokenService(MockServer):
    """Google's exchange of a workload's identity for an access token."""

    def __init__(self, token):
        super().__init__()
        self.token = token
        self.RequestHandlerClass = _TokenHandler


class _TokenHandler(_Handler):
    def do_POST(self):
        self.rfile.read(int(self.headers["content-length"]))
        self._send(200, {"access_token": self.server.token, "expires_in": 3600}, {})


class _StreamingHandler(_Handler):
    def _send(self, status, response, headers):
        if status != 200:
            super()._send(status, response, headers)
            return
        if self.path.endswith(BEDROCK):
            kind = "application/vnd.amazon.eventstream"
            data = b"".join(map(_aws_frame, response))
        else:
            kind = "text/event-stream"
            events = [f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in response]
            data = "".join(events).encode()
        self.send_response(200)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)


def _aws_frame(event):
    payload = json.dumps({"bytes": base64.b64encode(json.dumps(event).encode()).decode()}).encode()
    headers = b""
    for name, value in ((b":event-type", b"chunk"), (b":message-type", b"event")):
        headers += bytes([len(name)]) + name + struct.pack(">BH", 7, len(value)) + value
    prelude = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
    frame = prelude + struct.pack(">I", zlib.crc32(prelude)) + headers + payload
    return frame + struct.pack(">I", zlib.crc32(frame))
