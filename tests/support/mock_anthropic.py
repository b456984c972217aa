"""Loopback stand-in for the Anthropic Messages API (standard library only).

with MockAnthropic([{"text": "hi"}]) as mock: ...   (mock.url, mock.requests)

Each request to /v1/messages takes the first script entry that fits. All keys are optional:
  match        only answer a request whose raw body contains this string
  repeat       how many requests the entry answers (default 1; -1 means all)
  text         reply text               tool_use   {"name": ..., "input": {...}}
  json         structured answer, sent in whichever form the request asked for
  stop_reason, model, usage             override these fields of the reply
  status       HTTP error code, with optional error_type, error_code, message and headers
  delay        seconds of silence before the response starts
  pings        seconds of ping events (two a second) after message_start
  truncate     drop the connection half way through the reply
  stream_error error type sent as an event after message_start, inside an HTTP 200
With no entry left, a structured-output request gets the smallest instance of its schema and
any other request a short text. Token counts are bytes / 4; `"usage": None` sends none.
A parameter that the model does not take gets a 400. So does a request that does not name
`mock.workspace`, if that is set. With `mock.key` set, any other key gets a 401.
"""

from __future__ import annotations

import contextlib
import json
import re
import threading
import time
import uuid
from collections.abc import Iterable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]
CLI_TOOL = "StructuredOutput"  # how `claude --json-schema` asks for its answer
ERRORS = {400: "invalid_request", 401: "authentication", 402: "billing", 403: "permission",
          404: "not_found", 429: "rate_limit", 529: "overloaded"}  # fmt: skip
NO_SCHEMA = r"claude-3|claude-(sonnet|opus)-4(-0|[-@]2025|$)"
NO_EFFORT = NO_SCHEMA + r"|claude-(haiku|sonnet)-4-5|claude-opus-4-1"


def smallest(schema: Json, root: Json | None = None) -> Any:
    """The smallest value for a schema: required keys only, empty arrays, first enum value."""
    root = root or schema
    if "$ref" in schema:
        target = root
        for part in schema["$ref"].split("/")[1:]:
            target = target[part]
        return smallest(target, root)
    if "const" in schema or "enum" in schema:
        return schema["const"] if "const" in schema else schema["enum"][0]
    if options := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"):
        return None if {"type": "null"} in options else smallest(options[0], root)
    kind = schema.get("type", "object")
    kind = ("null" if "null" in kind else kind[0]) if isinstance(kind, list) else kind
    if kind == "object":
        props = schema.get("properties", {})
        return {key: smallest(props.get(key, {}), root) for key in schema.get("required", [])}
    if kind == "array":
        return [smallest(schema.get("items", {}), root) for _ in range(schema.get("minItems", 0))]
    low, text = schema.get("minimum", 0), "x" * schema.get("minLength", 0)
    return {"string": text, "integer": low, "number": low, "boolean": False}.get(kind)


def _message(body: Json, entry: Json, size: int) -> Json:
    text, call = entry.get("text"), entry.get("tool_use")
    if text is None and call is None:
        wanted = (body.get("tool_choice") or {}).get("name", CLI_TOOL)
        tool = next((t for t in body.get("tools", []) if t.get("name") == wanted), None)
        if form := (body.get("output_config") or {}).get("format"):
            text = json.dumps(entry.get("json", smallest(form["schema"])))
        elif tool:
            call = {"name": wanted, "input": entry.get("json", smallest(tool["input_schema"]))}
        else:
            text = "Mock reply."
    content: list[Json] = [] if text is None else [{"type": "text", "text": text}]
    if call:
        content.append({"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "input": {}, **call})
    usage = {"input_tokens": size // 4, "output_tokens": len(json.dumps(content)) // 4,
             "cache_creation_input_tokens": 0, "cache_read_input_tokens": 0}  # fmt: skip
    given = entry.get("usage", {})
    return {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant",
            "model": entry.get("model", body.get("model")), "content": content,
            "stop_reason": entry.get("stop_reason", "tool_use" if call else "end_turn"),
            "stop_sequence": None, "usage": None if given is None else usage | given}  # fmt: skip


def _events(message: Json, entry: Json) -> Iterator[Json]:
    usage = message["usage"] and message["usage"] | {"output_tokens": 1}
    start = {"content": [], "stop_reason": None, "usage": usage}
    yield {"type": "message_start", "message": message | start}
    for _ in range(int(entry.get("pings", 0) * 2)):
        time.sleep(0.5)
        yield {"type": "ping"}
    if "stream_error" in entry:
        yield {"type": "error", "error": {"type": entry["stream_error"], "message": "Mock error"}}
        return
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            empty, kind, key, whole = block | {"text": ""}, "text_delta", "text", block["text"]
        else:
            empty, kind, key = block | {"input": {}}, "input_json_delta", "partial_json"
            whole = json.dumps(block["input"])
        yield {"type": "content_block_start", "index": index, "content_block": empty}
        for part in (whole[: len(whole) // 2], whole[len(whole) // 2 :]):
            piece = {"type": kind, key: part}
            yield {"type": "content_block_delta", "index": index, "delta": piece}
            if entry.get("truncate"):
                return
        yield {"type": "content_block_stop", "index": index}
    delta = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    yield {"type": "message_delta", "delta": delta, "usage": message["usage"]}
    yield {"type": "message_stop"}


class MockAnthropic(ThreadingHTTPServer):
    """Serves while in a `with` block. `requests` holds {time, path, headers, body} records."""

    def __init__(self, script: Iterable[Json] = (), log: Path | None = None) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = [dict(entry) for entry in script]
        self.requests: list[Json] = []
        self.key_checks: list[Json] = []  # requests for the list of models, which are free
        self.key = ""
        self.workspace = ""
        self._log, self._lock = log, threading.Lock()

    def __enter__(self) -> MockAnthropic:
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exc: object) -> None:
        self.shutdown()
        self.server_close()

    def refusal(self, record: Json) -> Json | None:
        """The entry for a request that the real API would not take."""
        headers, body = record["headers"], record["body"]
        sent_key = headers.get("x-api-key") or headers.get("authorization", "")
        if self.key and not sent_key.endswith(self.key[-4:]):
            return {"status": 401, "message": "invalid x-api-key"}
        if self.workspace and headers.get("anthropic-workspace-id") != self.workspace:
            return {"status": 400, "message": "This key needs an anthropic-workspace-id header."}
        for parameter, models in (("effort", NO_EFFORT), ("format", NO_SCHEMA)):
            is_sent = parameter in (body.get("output_config") or {})
            if is_sent and re.search(models, body.get("model", "")):
                return {"status": 400, "message": f"This model does not support {parameter}."}
        return None

    def take(self, record: Json, raw: str) -> Json:
        """Log one request and return the script entry that answers it."""
        with self._lock:
            if record["path"] == "/v1/models":
                self.key_checks.append(record)
                return self.refusal(record) or {}
            self.requests.append(record)
            if self._log:
                with self._log.open("a", encoding="utf-8") as out:
                    out.write(json.dumps(record) + "\n")
            if refusal := self.refusal(record):
                return refusal
            for entry in self.script if record["path"] == "/v1/messages" else []:
                if entry.get("repeat", 1) != 0 and entry.get("match", "") in raw:
                    entry["repeat"] = entry.get("repeat", 1) - 1
                    return entry
        return {}


class _Handler(BaseHTTPRequestHandler):
    server: MockAnthropic

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _send(self, status: int, kind: str, chunks: Iterable[str], entry: Json) -> None:
        with contextlib.suppress(ConnectionError):  # the caller may have given up
            self.send_response(status)
            headers = {"content-type": kind, "request-id": "req_mock", **entry.get("headers", {})}
            for name, value in headers.items():
                self.send_header(name, str(value))
            self.end_headers()
            for chunk in chunks:
                self.wfile.write(chunk.encode())

    def do_POST(self) -> None:
        raw = self.rfile.read(int(self.headers.get("content-length", 0))).decode(errors="replace")
        path, body = self.path.split("?")[0], {}
        with contextlib.suppress(ValueError, TypeError):
            body = {**json.loads(raw)}
        headers = {name.lower(): value for name, value in self.headers.items()}
        for name in {"x-api-key", "authorization"} & set(headers):
            headers[name] = "..." + headers[name][-4:]  # enough to tell test keys apart
        record = {"time": time.time(), "path": path, "headers": headers, "body": body}
        entry = self.server.take(record, raw)
        time.sleep(entry.get("delay", 0))
        known = path in ("/v1/messages", "/v1/messages/count_tokens")
        status = 404 if not known else entry.get("status", 200) if body else 400
        if path == "/v1/models":
            status = entry.get("status", 200)
        if status != 200:
            kind = entry.get("error_type", ERRORS.get(status, "api") + "_error")
            error = {"type": kind, "message": entry.get("message", f"Mock {status}")}
            if "error_code" in entry:
                error["error_code"] = entry["error_code"]
            text = json.dumps({"type": "error", "error": error, "request_id": "req_mock"})
        elif path == "/v1/models":
            text = json.dumps({"data": [], "has_more": False})
        elif path.endswith("count_tokens"):
            text = json.dumps({"input_tokens": len(raw) // 4})
        elif body.get("stream"):
            events = _events(_message(body, entry, len(raw)), entry)
            chunks = (f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)
            self._send(200, "text/event-stream", chunks, entry)
            return
        else:
            text = json.dumps(_message(body, entry, len(raw)))
        entry = entry | {"headers": {"content-length": len(text), **entry.get("headers", {})}}
        sent = text[: len(text) // 2] if entry.get("truncate") else text
        self._send(status, "application/json", [sent], entry)

    do_GET = do_POST  # logged too, so that a test notices unexpected calls
