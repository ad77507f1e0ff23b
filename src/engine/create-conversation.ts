import type { SessionHost } from '../agent/adapter.ts';
import type { AgentReply } from '../agent/answer.ts';
import { openSession } from '../agent/session.ts';
import { resolveFacts } from '../record/record.ts';
import { findTool } from '../tools/tool.ts';
import { ToolRunner } from '../tools/tool-runner.ts';
import { asFields } from '../wire/fields.ts';
import { readUsage } from '../wire/usage.ts';
import { AgentModelCalls } from './agent-model-calls.ts';
import { AgentTurns } from './agent-turns.ts';
import type { ConversationDeps } from './conversation-deps.ts';
import { MiddlewareClock } from './middleware-clock.ts';
import type { EngineSetup } from './setup.ts';
import { ToolRecorder } from './tool-recorder.ts';
import { withoutUserTools } from './user-turns.ts';
import { Visits } from './visits.ts';

/** Joins one conversation's agent, user, tools and stop rules, each behind its middleware. */
export function createConversation(
  setup: EngineSetup,
  deps: ConversationDeps,
): { agent: AgentTurns; toolRunner: ToolRunner; run(): Promise<void> } {
  const { project, timer } = setup;
  const { scenario, start, recorder, usageTracker, middleware, status, transcript, hooks, environment } = deps;
  const { replicate } = start;
  const { signal } = status;
  const facts = resolveFacts(scenario, start);
  recorder.masks.begin(scenario, facts, environment().context);

  const toolRunner = new ToolRunner({
    onReplay: () => agent.noteReplay(),
    initialState: { ...project.rules.initialState, ...scenario.state },
    recorder,
    setup: { now: start.now, context: scenario.context },
    codeOf: setup.toolCode,
    environment,
    allowLiveWrites: project.settings.allow_live_writes ?? false,
    liveTools: deps.liveTools,
    isObserved: Boolean(project.hooks.observe),
    replicate,
  });
  const toolRecorder = new ToolRecorder({ toolRunner, middleware, transcript, status, seconds: timer.seconds });

  const offers = scenario.user_tools ? withoutUserTools(setup, scenario.user_tools) : undefined;

  const visits = new Visits(setup, deps, toolRunner, (offers ?? setup).toolOffers);

  const modelCalls = new AgentModelCalls(deps, {
    replays: setup.replaysModel,
    onReplay() {
      agent.omitTime();
      agent.noteReplay();
    },
  });
  const host: SessionHost = {
    signal,
    async callTool(name, args, tool = findTool((offers ?? project).tools, name), id = undefined) {
      return recorder.unknownValues.guard(await toolRecorder.call(name, tool, args, id), host.fail);
    },
    callModel: (...call) => modelCalls.make(...call),
    relayModelCall: (call, live) => modelCalls.relay(call, live),
    untimed: (wait) => agent.untimed(wait),
    omitTime: () => agent.omitTime(),
    userAct: () => transcript.userEvents.at(-1)?.act?.kind,
    turn: () => transcript.turn,
    setTimeoutCause: (find) => agent.setTimeoutCause(find),
    noteToolsOffered(names) {
      transcript.toolsOffered = [...new Set([...(transcript.toolsOffered ?? []), ...names])];
    },
    fail: (error) => status.fail(error),
    withdraw: deps.withdraw,
    setPartialAnswer: (read) => agent.setPartialAnswer(() => countUsage(read())),
    answerLate: (answer) => agent.answerLate(answer),
  };

  /** A failed turn's tokens were paid for too. Its partial answer is read only once, so none is counted twice. */
  function countUsage(partialAnswer: unknown): unknown {
    const usage = readUsage(asFields(partialAnswer).usage);
    if (usage) usageTracker.add('agent', usage);
    return partialAnswer;
  }

  async function onReply({ text, parts, usage }: AgentReply): Promise<void> {
    if (usage) usageTracker.add('agent', usage);
    const startedAt = performance.now();
    const state = project.hooks.observe && (await hooks.observe());
    if (state)
      transcript.add({ type: 'observation', turn: transcript.turn, state, span_ms: transcript.spanSince(startedAt) });
    visits.current.stopRules.recordAnswer(text, parts?.[0]?.type === 'silence');
  }
  const agent: AgentTurns = new AgentTurns({
    open: () =>
      middleware.agent(visits.current.sessionStart, (given) => openSession(setup.adapter, given, host, setup), host),
    transcript,
    status,
    toolRecorder,
    timer,
    middlewareClock: MiddlewareClock.find(signal),
    isRemote: setup.isRemote,
    onReply,
  });

  return { agent, toolRunner, run: () => visits.run({ agent, transcript, status }) };
}
