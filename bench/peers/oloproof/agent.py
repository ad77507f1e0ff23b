from oloproof import current_case
from workload import agent_reply


async def talk(case):
    user = current_case().simulated_user()
    message = await user.aopening()
    while message is not None:
        message = await user.areply(agent_reply(message))
    return {}
