"""A load trial against a loopback server whose delays and capacity are known."""

import json
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from measure import CHECKOUT, EARWITNESS, measure, verdict

FIRST_BYTE_S, REPLY_S, SLOTS = 0.2, 0.4, 4
slots = threading.Semaphore(SLOTS)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        with slots:
            time.sleep(FIRST_BYTE_S)
            self.send_response(200)
            self.end_headers()
            time.sleep(REPLY_S - FIRST_BYTE_S)
        self.wfile.write(b'{"text": "words"}')

    def log_message(self, *arguments: object) -> None:
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64


with Server(("127.0.0.1", 0), Handler) as server, tempfile.TemporaryDirectory() as name:
    threading.Thread(target=server.serve_forever, daemon=True).start()
    system = {
        "provider": "openai-compatible",
        "base_url": f"http://127.0.0.1:{server.server_port}",
        "model": "m",
    }
    study = {
        "id": "load",
        "corpora": {
            "demo": {"source": "local", "path": str(CHECKOUT / "config/demo/manifest.csv")}
        },
        "systems": {"known": system | {"usd_per_minute": 0.01, "version": "1"}},
        "budget": {"usd": 1},
        "load": {"concurrency": [1, 4, 8], "requests": 48},
    }
    Path(name, "study.yaml").write_text(json.dumps(study))
    measure([*EARWITNESS, "run", "study.yaml", "load"], Path(name))
    held = []
    for level in json.loads(Path(name, "results/load/load/known.json").read_text())["levels"]:
        at_once = level["concurrency"]
        # Beyond the server's slots, a request waits for those before it.
        queued_s = REPLY_S * max(0, at_once / SLOTS - 1)
        rate = min(at_once, SLOTS) / REPLY_S
        known = {
            "latency_s": queued_s + REPLY_S,
            "first_byte_s": queued_s + FIRST_BYTE_S,
            "requests_per_s": rate,
            "rtfx": rate * level["audio_s"] / level["requests"],
        }
        values = {name: own["value"] for name, own in level["metrics"].items()}
        values["p95"], known["p95"] = level["metrics"]["latency_s"]["p95"], known["latency_s"]
        for metric, expected in known.items():
            found = values[metric]
            error = found / expected - 1
            claim = f"{at_once} at once: {metric} is {found:.3f}, {error:+.1%} from {expected:.3f}"
            held.append(verdict(claim, abs(error) <= 0.1))
    sys.exit(not all(held))
