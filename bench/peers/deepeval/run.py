"""With no expected outcome, DeepEval makes no call to ask whether the conversation is over."""
import sys

from deepeval.dataset import ConversationalGolden
from deepeval.simulator import ConversationSimulator
from deepeval.test_case import Turn
from workload import CONCURRENCY, GOAL, SCENARIOS, TURNS, agent_reply


async def agent(input):
    return Turn(role="assistant", content=agent_reply(input))


limit = {"max_concurrent": CONCURRENCY} if CONCURRENCY else {}
simulator = ConversationSimulator(model_callback=agent, simulator_model="gpt-4o-mini", **limit)
goldens = [ConversationalGolden(name=name, scenario=GOAL, user_description=persona) for name, persona in SCENARIOS]
conversations = simulator.simulate(goldens, max_user_simulations=TURNS)
sys.exit(any(len(conversation.turns) != 2 * TURNS for conversation in conversations))
