"""A shop's order desk: FastAPI, Pydantic AI and SQLite."""

import os
import sqlite3
from contextlib import closing

from fastapi import FastAPI
from pydantic import BaseModel
from pydantic_ai import Agent, RunContext

DATABASE = os.environ.get("SHOP_DB", "shop.db")

agent = Agent(
    f"openai-chat:{os.environ.get('MODEL', 'gpt-4.1-mini')}",
    deps_type=str,
    model_settings={"temperature": 0},
    instructions=(
        "You work at a shop's order desk. To cancel an order, call cancel_order with its number. "
        "If you do not have the number, ask for it. Answer in one or two sentences."
    ),
)


def query(sql: str, *values: object) -> list[dict]:
    with closing(sqlite3.connect(DATABASE)) as connection, connection:
        connection.row_factory = sqlite3.Row
        return [dict(row) for row in connection.execute(sql, values)]


@agent.tool
def get_order(context: RunContext[str], number: int) -> dict:
    """Gives the status of one of the customer's orders."""
    rows = query("SELECT number, status FROM orders WHERE customer = ? AND number = ?", context.deps, number)
    return rows[0] if rows else {"error": "There is no such order."}


@agent.tool
def cancel_order(context: RunContext[str], number: int) -> dict:
    """Cancels one of the customer's orders, unless it has been shipped."""
    rows = query(
        "UPDATE orders SET status = 'cancelled' WHERE customer = ? AND number = ? AND status = 'open' RETURNING number, status",
        context.deps,
        number,
    )
    return rows[0] if rows else {"error": "That order has been shipped, or does not exist."}


class Turn(BaseModel):
    session_id: str
    customer: str
    text: str


query("CREATE TABLE IF NOT EXISTS orders (customer TEXT, number INTEGER, status TEXT)")
histories: dict[str, list] = {}
app = FastAPI()


@app.post("/chat")
async def chat(turn: Turn) -> dict:
    result = await agent.run(turn.text, deps=turn.customer, message_history=histories.get(turn.session_id))
    histories[turn.session_id] = result.all_messages()
    return {"reply": result.output}
