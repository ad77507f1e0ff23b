"""The costs workload. Oloproof reuses a whole conversation while the system's version is the same."""
from oloproof import current_case
from workload import ask_agent


async def talk(case):
    user, messages = current_case().simulated_user(), []
    message = await user.aopening()
    while message is not None:
        messages.append({"role": "user", "content": message})
        messages.append({"role": "assistant", "content": await ask_agent(messages)})
        message = await user.areply(messages[-1]["content"])
    return {}
