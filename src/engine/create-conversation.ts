import type { SessionHost, SessionStart } from '../agent/adapter.ts';
import type { AgentReply } from '../agent/answer.ts';
import { openSession } from '../agent/session.ts';
import type { Recorder } from '../cassette/recorder.ts';
import type { UsageTracker } from '../cassette/usage-tracker.ts';
import { askGoal } from '../judge/goal-question.ts';
import type { ConversationRecord } from '../record/record.ts';
import { resolveFacts } from '../record/record.ts';
import type { Scenario } from '../scenario/scenario.ts';
import { findTool, type HookEnvironment } from '../tools/tool.ts';
import { ToolRunner } from '../tools/tool-runner.ts';
import { asFields } from '../wire/fields.ts';
import { readUsage } from '../wire/usage.ts';
import { AgentModelCalls } from './agent-model-calls.ts';
import { AgentTurns } from './agent-turns.ts';
import type { Conversation } from './conversation.ts';
import { findComplaint, heldOpenByLostAnswers, withComplaints } from './faults/aftermath.ts';
import { trackProseGoal, trackStructuredGoal } from './goal-tracker.ts';
import type { HookRunner } from './hook-runner.ts';
import type { MiddlewareStack } from './middleware.ts';
import { MiddlewareClock } from './middleware-clock.ts';
import type { EngineSetup } from './setup.ts';
import type { ConversationStatus } from './status.ts';
import { type GoalTracker, StopRules } from './stop-rules.ts';
import { ToolRecorder } from './tool-recorder.ts';
import type { Transcript } from './transcript.ts';

interface ConversationDeps {
  scenario: Scenario;
  /** The record so far, with what the setup hook added. */
  start: Omit<ConversationRecord, 'events' | 'ending'>;
  /** Pass over the tools' recordings. */
  liveTools: boolean;
  recorder: Recorder;
  usageTracker: UsageTracker;
  middleware: MiddlewareStack;
  status: ConversationStatus;
  transcript: Transcript;
  hooks: HookRunner;
  environment(): HookEnvironment;
}

/** Joins one conversation's agent, user, tools and stop rules, each behind its middleware. */
export function createConversation(
  setup: EngineSetup,
  deps: ConversationDeps,
): Conversation & { toolRunner: ToolRunner } {
  const { project, simulator, timer } = setup;
  const { scenario, start, recorder, usageTracker, middleware, status, transcript, hooks, environment } = deps;
  const { replicate } = start;
  const { signal } = status;
  const facts = resolveFacts(scenario, start);
  const { now, context } = environment();
  recorder.masks.begin(scenario, facts, context);

  const toolRunner = new ToolRunner({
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

  function trackGoal(): GoalTracker {
    const { goal } = scenario;
    const { events, unfinished } = transcript;
    const { goalJudge } = simulator;
    if (typeof goal !== 'string' || !goalJudge)
      return trackStructuredGoal({ ...start, scenario, events }, project.rules, unfinished);
    const ask = (): ReturnType<typeof askGoal> => askGoal(goalJudge, { goal, facts, events, recorder, signal });
    return trackProseGoal(() => middleware.goalCheck({ turn: transcript.turn }, ask), transcript);
  }
  const limits = {
    maxTurns: scenario.max_turns ?? simulator.maxTurns,
    stallAfter: setup.stallAfter,
    userGoesOn: (): boolean =>
      transcript.userEvents.at(-1)?.source === 'person' || (user.hasPinnedLine?.(transcript.messages) ?? false),
    userComplains: scenario.faults && ((): boolean => findComplaint(scenario, transcript.events) !== undefined),
  };
  const goal = scenario.faults ? heldOpenByLostAnswers(trackGoal(), transcript.events) : trackGoal();
  const stopRules = new StopRules(scenario, transcript, goal, limits);

  const user = simulator.open({
    scenario,
    facts,
    replicate,
    now,
    recorder,
    signal,
    onDiscard: (event) => transcript.add(event),
  });
  const speaker = scenario.faults ? withComplaints(user, scenario, transcript.events) : user;

  const modelCalls = new AgentModelCalls(deps, { replays: setup.replaysModel, onReplay: () => agent.omitTime() });
  const host: SessionHost = {
    signal,
    async callTool(name, args, tool = findTool(project.tools, name), id = undefined) {
      return recorder.unknownValues.guard(await toolRecorder.call(name, tool, args, id), host.fail);
    },
    callModel: (...call) => modelCalls.make(...call),
    relayModelCall: (call, live) => modelCalls.relay(call, live),
    untimed: (wait) => agent.untimed(wait),
    omitTime: () => agent.omitTime(),
    userAct: () => transcript.userEvents.at(-1)?.act?.kind,
    fail: (error) => status.fail(error),
    setPartialAnswer: (read) => agent.setPartialAnswer(() => countUsage(read())),
    answerLate: (answer) => agent.answerLate(answer),
  };
  const sessionStart: SessionStart = {
    scenario: scenario.id,
    conversationId: start.id,
    now: now.toISOString(),
    context,
    options: structuredClone(setup.options),
    tools: setup.toolOffers,
    history: [],
  };

  /** A partial answer is read once, when its turn has failed. */
  function countUsage(partialAnswer: unknown): unknown {
    const usage = readUsage(asFields(partialAnswer).usage);
    if (usage) usageTracker.add('agent', usage);
    return partialAnswer;
  }

  async function onReply({ text, usage }: AgentReply): Promise<void> {
    if (usage) usageTracker.add('agent', usage);
    const startedAt = performance.now();
    const state = project.hooks.observe && (await hooks.observe());
    if (state)
      transcript.add({ type: 'observation', turn: transcript.turn, state, span_ms: transcript.spanSince(startedAt) });
    stopRules.recordAnswer(text);
  }
  const agent: AgentTurns = new AgentTurns({
    open: () =>
      middleware.agent(sessionStart, (given) => openSession(setup.adapter, given, host, setup.readOnlyTools), host),
    transcript,
    status,
    toolRecorder,
    timer,
    middlewareClock: MiddlewareClock.find(signal),
    onReply,
  });
  return {
    agent,
    user: { next: (view) => middleware.user(view, speaker.next) },
    stopRules,
    transcript,
    status,
    toolRunner,
  };
}
