"""One booking desk on several Python SDKs: desk.py KIND PORT [stream]. It knows nothing of its tests."""

import asyncio
import json
import os
import sys

import uvicorn
from fastapi import FastAPI

KIND, PORT, STREAMS = sys.argv[1], int(sys.argv[2]), "stream" in sys.argv
histories = {}
app = FastAPI()


def book(to: str) -> str:
    """Books a trip."""
    if to == "nowhere":
        raise ValueError("No such place.")
    return json.dumps({"booked": to})


def with_pydantic_ai():
    from pydantic_ai import Agent, ModelRetry

    agent = Agent("openai-chat:m")

    @agent.tool_plain(name="book")
    def retried(to: str) -> str:
        try:
            return book(to)
        except ValueError as error:
            raise ModelRetry(str(error))

    async def answer(history, message):
        if STREAMS:
            async with agent.run_stream(message, message_history=history) as result:
                return await result.get_output(), result.all_messages()
        result = await agent.run(message, message_history=history)
        return result.output, result.all_messages()

    return answer


def with_router():
    """A router reads the user, and the app's code gives a worker a standard request, at once or after the answer."""
    from pydantic_ai import Agent

    router, worker, tasks = Agent("openai-chat:m"), Agent("openai-chat:m", tools=[book]), []

    async def work_later(request):
        await asyncio.sleep(0.3)
        await worker.run(request)

    async def answer(history, message):
        await router.run(f"Classify: {message}.")
        if "later" not in sys.argv:
            return (await worker.run(f"book {message[-3:]}")).output, []
        tasks.append(asyncio.create_task(work_later(message)))
        return "Noted.", []

    return answer


def with_openai_agents():
    from agents import Agent, Runner, function_tool

    clerk = Agent(name="clerk", model="m", instructions="clerk", tools=[function_tool(book)])
    desk = Agent(name="desk", model="m", instructions="desk", tools=[clerk.as_tool("ask_clerk", "Asks the clerk")])
    first = Agent(name="triage", model="m", instructions="triage", handoffs=[desk]) if "team" in sys.argv else clerk

    async def answer(history, message):
        items = [*history, {"role": "user", "content": message}]
        result = Runner.run_streamed(first, items) if STREAMS else await Runner.run(first, items)
        if STREAMS:
            async for _ in result.stream_events():
                pass
        return result.final_output, result.to_input_list()

    return answer


def with_anthropic():
    import anthropic

    client = anthropic.AsyncAnthropic()
    tools = [{"name": "book", "input_schema": {"type": "object", "properties": {"to": {"type": "string"}}}}]

    async def answer(history, message):
        messages = [*history, {"role": "user", "content": message}]
        while True:
            request = dict(model="m", max_tokens=100, tools=tools, messages=messages)
            if STREAMS:
                async with client.messages.stream(**request) as stream:
                    reply = await stream.get_final_message()
            else:
                reply = await client.messages.create(**request)
            [block] = reply.content
            messages.append({"role": "assistant", "content": [block.to_dict(exclude_none=True)]})
            if block.type == "text":
                return block.text, messages
            try:
                outcome = {"content": book(**block.input)}
            except ValueError as error:
                outcome = {"content": str(error), "is_error": True}
            messages.append({"role": "user", "content": [{"type": "tool_result", "tool_use_id": block.id, **outcome}]})

    return answer


if os.environ.get("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"):
    from opentelemetry import trace
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.instrumentation.fastapi import FastAPIInstrumentor
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor
    from pydantic_ai import Agent

    provider = TracerProvider()
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    trace.set_tracer_provider(provider)
    FastAPIInstrumentor.instrument_app(app)
    Agent.instrument_all()

answer = globals()[f"with_{KIND}"]()


@app.post("/chat")
async def chat(turn: dict):
    reply, histories[turn["conversation_id"]] = await answer(histories.get(turn["conversation_id"], []), turn["message"])
    return {"reply": reply}


uvicorn.run(app, host="127.0.0.1", port=PORT, log_level="warning")
