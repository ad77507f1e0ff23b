"""Seeds, reads and removes one conversation's orders. Each conversation is a customer of its own."""

import json
import os
import sqlite3
import sys

conversation = json.load(sys.stdin)
customer = conversation["conversation_id"]

with sqlite3.connect(os.environ.get("SHOP_DB", "shop.db")) as database:
    if sys.argv[1] == "seed":
        orders = conversation["context"]["orders"].items()
        database.executemany("INSERT INTO orders VALUES (?, ?, ?)", [(customer, *order) for order in orders])
    elif sys.argv[1] == "read":
        rows = database.execute("SELECT number, status FROM orders WHERE customer = ?", [customer])
        print(json.dumps({"orders": dict(rows)}))
    else:
        database.execute("DELETE FROM orders WHERE customer = ?", [customer])
