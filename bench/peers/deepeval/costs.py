"""The costs workload. DeepEval asks after each answer whether to stop, and judges at the end. It caches no conversation."""
import json

from deepeval import evaluate
from deepeval.dataset import ConversationalGolden
from deepeval.metrics import ConversationalGEval
from deepeval.simulator import ConversationSimulator
from deepeval.test_case import MultiTurnParams, Turn
from workload import CONCURRENCY, ask_agent

with open("suite.json") as file:
    SUITE = json.load(file)


async def agent(input, turns):
    return Turn(role="assistant", content=await ask_agent([{"role": turn.role, "content": turn.content} for turn in turns]))


limit = {"max_concurrent": CONCURRENCY} if CONCURRENCY else {}
simulator = ConversationSimulator(model_callback=agent, simulator_model="gpt-4o-mini", **limit)
goldens = [
    ConversationalGolden(name=one["id"], scenario=one["brief"], user_description=one["persona"], expected_outcome=one["goal"])
    for one in SUITE["scenarios"]
]
# Given steps, it makes no call to write them.
metric = ConversationalGEval(
    name="Goal",
    evaluation_steps=["Check whether the conversation reached the expected outcome."],
    evaluation_params=[MultiTurnParams.EXPECTED_OUTCOME],
    model="gpt-4o-mini",
)
results = evaluate(simulator.simulate(goldens, max_user_simulations=SUITE["maxTurns"]), [metric]).test_results
print(sum(result.success for result in results), "passed")
