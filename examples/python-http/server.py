"""A library's renewal desk. It keeps its members and threads in memory, and uses only the standard library."""

import json
import sys
import uuid
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.request import ProxyHandler, Request, build_opener

LOAN_DAYS = 21

members = {}
threads = {}


def call_tool(mcp_url, name, arguments):
    """One MCP call. An agent built on an MCP client would hand it the URL instead."""
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    with build_opener(ProxyHandler({})).open(Request(mcp_url, json.dumps(call).encode(), headers)) as response:
        return json.loads(json.load(response)["result"]["content"][0]["text"])


def answer(thread, text, today, mcp_url):
    loans = members[thread["member"]]["loans"]
    named = next((title for title in loans if title.lower() in text.lower()), None)
    if named:
        if call_tool(mcp_url, "waiting_list", {"title": named})["waiting"] > 0:
            return [f"Someone is waiting for {named}, so I cannot renew it.", f"It is due on {loans[named]}."]
        thread["offer"] = named
        return [f"{named} can be renewed. Shall I go ahead?"]
    if "offer" in thread and "yes" in text.lower():
        title = thread.pop("offer")
        loans[title] = str(today + timedelta(days=LOAN_DAYS))
        return [f"Done. {title} is now due on {loans[title]}."]
    return [f"You have {' and '.join(loans)}.", "Which title shall I renew?"]


class Desk(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send(members.get(self.path.removeprefix("/members/")))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        new_id = uuid.uuid4().hex
        match self.path.strip("/").split("/"):
            case ["members"]:
                members[new_id] = {"loans": body["loans"]}
                self.send({"id": new_id})
            case ["threads"]:
                threads[new_id] = {"member": body["member"]}
                self.send({"id": new_id, "greeting": "Library desk. How can I help?"})
            case ["threads", thread_id] if thread_id in threads:
                today = date.fromisoformat(self.headers.get("X-Now", str(date.today()))[:10])
                self.send({"bubbles": answer(threads[thread_id], body["text"], today, body["tools"])})
            case _:
                self.send(None)

    def send(self, value):
        self.send_response(404 if value is None else 200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    # The default of 5 drops connections when many conversations start at once.
    request_queue_size = 128


server = Server(("127.0.0.1", int(sys.argv[1]) if len(sys.argv) > 1 else 8000), Desk)
print(f"http://127.0.0.1:{server.server_port}", flush=True)
server.serve_forever()
