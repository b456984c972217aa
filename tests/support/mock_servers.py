"""Loopback stand-ins for the APIs behind Codex, Gemini CLI and OpenAI-compatible servers.

with MockCodex() as mock:
    mock.will({"text": "hi"})      (mock.url, mock.requests, mock.sent, mock.models)

Each model request takes the first script entry that fits. All keys are optional:
  match        only answer a request whose raw body contains this string
  repeat       how many requests the entry answers (default 1; -1 means all)
  text         reply text               json       the reply, as a value
  tool_use     {"name": ..., "input": {...}}   (Codex and Gemini)
  model        the model that claims to have answered
  usage        {"input_tokens": ..., "output_tokens": ...}; else bytes / 4
  stop_reason  in the API's own words, such as "length" or "MAX_TOKENS"
  status       HTTP error code, with optional message, code and headers
  delay        seconds of silence before the response starts
  body         the whole response, in place of the usual one
With no entry left, a request with a schema gets its smallest instance, and any other a short text.
A parameter that the model does not take gets a 400.
"""

import contextlib
import json
import re
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.mock_anthropic import smallest


class MockServer(ThreadingHTTPServer):
    """`requests` holds a {path, headers, body} record of each model request."""

    paths = ()  # the endings of the paths of model requests

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script, self.requests, self._lock = [], [], threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def will(self, *entries):
        self.script += [dict(entry) for entry in entries]

    @property
    def sent(self):
        return json.dumps([request["body"] for request in self.requests], ensure_ascii=False)

    @property
    def models(self):
        return [self.model_of(request) for request in self.requests]

    def model_of(self, request):
        return request["body"]["model"]

    def get(self, path):
        return 404, {"error": {"message": "Not found"}}

    def refusal(self, request):
        """Why the real service would not take this request, if it would not."""

    def post(self, request, raw):
        """The status, the response (a list is sent as events), and further headers."""
        with self._lock:
            self.requests.append(request)
            if why := self.refusal(request):
                return 400, {"error": {"message": why, "code": 400}}, {}
            fitting = (e for e in self.script if e.get("repeat", 1) and e.get("match", "") in raw)
            entry = next(fitting, {})
            entry["repeat"] = entry.get("repeat", 1) - 1
        time.sleep(entry.get("delay", 0))
        status, headers = entry.get("status", 200), entry.get("headers", {})
        if "body" in entry:
            return status, entry["body"], headers
        if status != 200:
            message = entry.get("message", f"Mock {status}")
            error = {"message": message, "code": entry.get("code", status)}
            return status, {"error": error}, headers
        schema = self.schema_of(request["body"])
        value = entry.get("json", schema and smallest(schema))
        text = entry.get("text", "Mock reply." if value is None else json.dumps(value))
        usage = {"input_tokens": len(raw) // 4, "output_tokens": len(text) // 4}
        entry = {"model": self.model_of(request), "usage": usage, **entry, "text": text}
        return status, self.reply(entry, **entry["usage"]), headers


class MockOpenAI(MockServer):
    """Chat completions. The base URL is `url` + "/v1"."""

    paths = ("/chat/completions",)
    models_status = 200  # of the list of models, which is free

    def get(self, path):
        if not path.endswith("/models"):
            return super().get(path)
        if self.models_status != 200:
            return self.models_status, {"error": {"message": f"Mock {self.models_status}"}}
        return 200, {"object": "list", "data": []}

    def refusal(self, request):
        body = request["body"]
        model = body["model"].removeprefix("openai/")
        refused = set()
        if re.match(r"gpt-[5-9]|o\d", model):
            refused |= {"max_tokens", "temperature"}
        if re.match(r"gpt-[34]|gpt-5.*-chat|gemini-2\.0", model):
            refused.add("reasoning_effort")
        if re.match(r"gpt-3|gpt-4(-|$)", model):
            refused.add("response_format")
        if not re.match(r"gpt-(5\.[6-9]|[6-9])", model):
            refused.add("prompt_cache_options")
        if sent := sorted(refused & body.keys()):
            return f"Unsupported parameter: '{sent[0]}' is not supported with this model."
        return None

    def schema_of(self, body):
        return body.get("response_format", {}).get("json_schema", {}).get("schema")

    def reply(self, entry, input_tokens, output_tokens):
        message = {"role": "assistant", "content": entry["text"]}
        choice = {"index": 0, "message": message, "finish_reason": entry.get("stop_reason", "stop")}
        usage = {"prompt_tokens": input_tokens, "completion_tokens": output_tokens}
        return {"model": entry["model"], "choices": [choice], "usage": usage}


class MockOllama(MockServer):
    """Only the native API."""

    paths = ("/api/chat",)

    def get(self, path):
        return (200, {"version": "0.33.0"}) if path == "/api/version" else super().get(path)

    def refusal(self, request):
        if request["body"]["model"].endswith("cloud") and "format" in request["body"]:
            return "structured output is not available for cloud models"
        return None

    def schema_of(self, body):
        return body.get("format")

    def reply(self, entry, input_tokens, output_tokens):
        return {
            "model": entry["model"],
            "message": {"role": "assistant", "content": entry["text"]},
            "done": True,
            "done_reason": entry.get("stop_reason", "stop"),
            "prompt_eval_count": input_tokens,
            "eval_count": output_tokens,
        }


class MockCodex(MockServer):
    """The Responses API."""

    paths = ("/responses",)

    def sign_in(self, codex_home):
        """Make a profile whose stored login is a made-up key for this server."""
        codex_home.mkdir(parents=True, exist_ok=True)
        login = {"auth_mode": "apikey", "OPENAI_API_KEY": "made-up-login"}
        (codex_home / "auth.json").write_text(json.dumps(login))
        (codex_home / "config.toml").write_text(
            f'openai_base_url = "{self.url}/v1"\ncheck_for_update_on_startup = false\n'
        )

    def get(self, path):
        # Codex tries a WebSocket first, and gives that up at once only for this status.
        return (426, {}) if path.endswith("/responses") else super().get(path)

    def schema_of(self, body):
        return (body.get("text") or {}).get("format", {}).get("schema")

    def reply(self, entry, input_tokens, output_tokens):
        content = [{"type": "output_text", "text": entry["text"]}]
        item = {"type": "message", "role": "assistant", "content": content}
        if call := entry.get("tool_use"):
            item = {"name": call["name"], "call_id": f"call_{uuid.uuid4().hex}"}
            if isinstance(call["input"], str):  # `exec` takes JavaScript
                item |= {"type": "custom_tool_call", "input": call["input"]}
            else:
                item |= {"type": "function_call", "arguments": json.dumps(call["input"])}
        usage = {"input_tokens": input_tokens, "output_tokens": output_tokens}
        response = {"id": "r1", "usage": usage | {"total_tokens": input_tokens + output_tokens}}
        return [
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": response},
        ]


class MockGemini(MockServer):
    """Google's generateContent."""

    paths = (":streamGenerateContent",)

    def sign_in(self, gemini_folder):
        """Make a `.gemini` folder whose stored login is a made-up key for this server."""
        gemini_folder.mkdir(parents=True, exist_ok=True)
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        (gemini_folder / "settings.json").write_text(json.dumps(settings))
        (gemini_folder / ".env").write_text(
            f"GEMINI_API_KEY=made-up-login\nGOOGLE_GEMINI_BASE_URL={self.url}\n"
        )

    def model_of(self, request):
        return request["path"].rpartition("/")[2].partition(":")[0]

    def refusal(self, request):
        if not self.model_of(request).startswith("gemini-2.5"):
            return None
        config = request["body"].get("generationConfig", {})
        if {"thinkingBudget", "thinkingLevel"} <= config.get("thinkingConfig", {}).keys():
            return "Only one of thinking budget and thinking level can be set."
        has_tools = any(t.get("functionDeclarations") for t in request["body"].get("tools", []))
        if has_tools and config.get("responseMimeType") == "application/json":
            return "Function calling with a JSON response is not supported."
        return None

    def schema_of(self, body):
        return body.get("generationConfig", {}).get("responseJsonSchema")

    def reply(self, entry, input_tokens, output_tokens):
        part = {"text": entry["text"]}
        if call := entry.get("tool_use"):
            part = {"functionCall": {"name": call["name"], "args": call["input"]}}
        candidate = {
            "content": {"role": "model", "parts": [part]},
            "finishReason": entry.get("stop_reason", "STOP"),
        }
        usage = {"promptTokenCount": input_tokens, "candidatesTokenCount": output_tokens}
        usage["totalTokenCount"] = input_tokens + output_tokens
        return [{"candidates": [candidate], "usageMetadata": usage, "modelVersion": entry["model"]}]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def do_GET(self):
        self._send(*self.server.get(self.path.partition("?")[0]), {})

    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        path = self.path.partition("?")[0]
        if not path.endswith(self.server.paths):
            self._send(404, {"error": {"message": "Not found"}}, {})
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = {"path": path, "headers": headers, "body": json.loads(raw)}
        self._send(*self.server.post(request, raw))

    def _send(self, status, response, headers):
        kind, text = "application/json", response
        if isinstance(response, list) and status == 200:
            kind = "text/event-stream"
            text = "".join(f"data: {json.dumps(event)}\n\n" for event in response)
        elif not isinstance(response, str):
            text = json.dumps(response)
        data = text.encode()
        with contextlib.suppress(ConnectionError):  # the caller may have given up
            self.send_response(status)
            fixed = {"content-type": kind, "content-length": len(data), "connection": "close"}
            for name, value in (fixed | headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)
