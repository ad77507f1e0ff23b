import { randomUUID } from 'node:crypto';
import type { SessionHost, SessionStart, ToolOffer } from '../agent/adapter.ts';
import type { AgentReply } from '../agent/answer.ts';
import { openSession } from '../agent/session.ts';
import type { Recorder } from '../cassette/recorder.ts';
import type { UsageTracker } from '../cassette/usage-tracker.ts';
import { inScope } from '../check/goal/visit-goals.ts';
import { History } from '../check/history.ts';
import { askGoal } from '../judge/goal-question.ts';
import type { ConversationRecord } from '../record/record.ts';
import { resolveFacts } from '../record/record.ts';
import type { Scenario } from '../scenario/scenario.ts';
import { planVisit, type VisitPlan } from '../scenario/visits.ts';
import { findTool, type HookEnvironment, type Tools } from '../tools/tool.ts';
import { ToolRunner } from '../tools/tool-runner.ts';
import { asFields } from '../wire/fields.ts';
import { readUsage } from '../wire/usage.ts';
import { AgentModelCalls } from './agent-model-calls.ts';
import { AgentTurns } from './agent-turns.ts';
import type { Conversation } from './conversation.ts';
import { Aftermath } from './faults/aftermath.ts';
import { trackProseGoal, trackStructuredGoal } from './goal-tracker.ts';
import type { HookRunner } from './hook-runner.ts';
import type { MiddlewareStack } from './middleware.ts';
import { MiddlewareClock } from './middleware-clock.ts';
import type { EngineSetup } from './setup.ts';
import type { ConversationStatus } from './status.ts';
import { type GoalTracker, StopRules } from './stop-rules.ts';
import { ToolRecorder } from './tool-recorder.ts';
import type { Transcript } from './transcript.ts';
import { takeUserTurns } from './user-turns.ts';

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
  withdraw: SessionHost['withdraw'];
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

  function trackGoal({ goalScope }: VisitPlan): GoalTracker {
    const { events, unfinished } = transcript;
    const { goal } = goalScope.scenario;
    const { goalJudge } = simulator;
    if (typeof goal !== 'string' || !goalJudge)
      return trackStructuredGoal(
        inScope({ ...start, scenario, events }, goalScope, project.rules),
        project.rules,
        unfinished,
      );
    const ask = (): ReturnType<typeof askGoal> => askGoal(goalJudge, { goal, facts, events, recorder, signal });
    const history = new History(inScope({ ...start, scenario, events }, goalScope, project.rules), project.rules);
    return trackProseGoal(() => middleware.goalCheck({ turn: transcript.turn }, ask), transcript, history);
  }

  /** The user, the stop rules and what the agent is told, which are each visit's own. */
  function begin(number: number): Pick<Conversation, 'user' | 'stopRules'> & { sessionStart: SessionStart } {
    const plan = planVisit(scenario, facts, number);
    const earlierTurns = transcript.turn;
    const { now, context } = environment();
    const user = simulator.open({
      scenario: plan.scenario,
      facts: plan.facts,
      replicate,
      now,
      tools: project.tools,
      visit: number > 1 ? { number, earlierTurns, of: { scenario, facts } } : undefined,
      recorder,
      signal,
      onDiscard: (event) => transcript.add(event),
    });
    const aftermath = scenario.faults && new Aftermath(plan.scenario, transcript);
    const limits = {
      maxTurns: earlierTurns + (plan.scenario.max_turns ?? simulator.maxTurns),
      stallAfter: setup.stallAfter,
      userGoesOn: (): boolean =>
        transcript.userEvents.at(-1)?.source === 'person' || (user.hasPinnedLine?.(transcript.messages) ?? false),
      userComplains: aftermath && ((): boolean => aftermath.findComplaint() !== undefined),
    };
    const goal = aftermath?.holdOpen(trackGoal(plan)) ?? trackGoal(plan);
    const stopRules = new StopRules(plan.scenario, transcript, goal, limits);
    const speaker = aftermath?.withComplaints(user) ?? user;
    const next = takeUserTurns((view) => middleware.user(view, speaker.next), {
      names: scenario.user_tools,
      tools: project.tools,
      toolRunner,
      transcript,
      signal,
      seconds: timer.seconds,
      isSatisfied: () => stopRules.goal.isMetInCode(),
    });
    const sessionStart: SessionStart = {
      scenario: scenario.id,
      conversationId: number > 1 ? randomUUID() : start.id,
      now: now.toISOString(),
      context,
      options: structuredClone(setup.options),
      tools: offers?.toolOffers ?? setup.toolOffers,
      history: [],
    };
    return { user: { next }, stopRules, sessionStart };
  }
  let visit = begin(1);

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

  /** A partial answer is read once, when its turn has failed. */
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
    visit.stopRules.recordAnswer(text, parts?.[0]?.type === 'silence');
  }
  const agent: AgentTurns = new AgentTurns({
    open: () => middleware.agent(visit.sessionStart, (given) => openSession(setup.adapter, given, host, setup), host),
    transcript,
    status,
    toolRecorder,
    timer,
    middlewareClock: MiddlewareClock.find(signal),
    onReply,
  });

  function toConversation(number: number): Conversation {
    const { user, stopRules } = visit;
    const conversation = { agent, user, stopRules, transcript, status };
    if (number > (scenario.visits?.length ?? 0)) return conversation;
    function comeBack(): Conversation {
      transcript.visit = number + 1;
      const { context = {} } = scenario.visits?.[number - 1] ?? {};
      toolRunner.beginVisit({ now: start.now && environment().now.toISOString(), context });
      visit = begin(number + 1);
      return toConversation(number + 1);
    }
    return { ...conversation, comeBack };
  }
  return { ...toConversation(1), toolRunner };
}

/** The agent is neither told of the user's tools nor able to call them. */
function withoutUserTools(
  { project, toolOffers }: EngineSetup,
  names: readonly string[],
): { tools: Tools; toolOffers: ToolOffer[] } {
  return {
    tools: Object.fromEntries(Object.entries(project.tools).filter(([name]) => !names.includes(name))),
    toolOffers: toolOffers.filter(({ name }) => !names.includes(name)),
  };
}
