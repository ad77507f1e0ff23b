"""workload.mjs for the Python drivers."""
import os

TURNS = 8
N = int(os.environ.get("N") or 1)
CONCURRENCY = int(os.environ.get("CONCURRENCY") or 0) or None
GOAL = "Book FRA to LIS on 14 April, back on the 16th, and a hotel for two nights. Keep each leg under EUR 450."
SCENARIOS = [(f"trip-{i}", f"Traveller {i}, a terse Frankfurt sales engineer.") for i in range(N)]


def agent_reply(text):
    return f'Noted: "{text}". Anything else?'
