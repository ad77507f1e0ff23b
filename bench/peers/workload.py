"""workload.mjs for the Python drivers."""
import asyncio
import json
import os
from concurrent.futures import ThreadPoolExecutor
from urllib.request import urlopen

TURNS = 8
N = int(os.environ.get("N") or 1)
CONCURRENCY = int(os.environ.get("CONCURRENCY") or 0) or None
GOAL = "Book FRA to LIS on 14 April, back on the 16th, and a hotel for two nights. Keep each leg under EUR 450."
SCENARIOS = [(f"trip-{i}", f"Traveller {i}, a terse Frankfurt sales engineer.") for i in range(N)]
THREADS = ThreadPoolExecutor(64)


def agent_reply(text):
    return f'Noted: "{text}". Anything else?'


async def ask_agent(messages):
    """The agent of the costs workload, which bench/costs/server.mjs serves."""

    def post():
        with urlopen("http://127.0.0.1:8799", json.dumps({"messages": messages}).encode()) as response:
            return json.load(response)["text"]

    return await asyncio.get_running_loop().run_in_executor(THREADS, post)
