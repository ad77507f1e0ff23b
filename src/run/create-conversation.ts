import type { SimulatedUser } from '../agent/case.ts';
import { type Case, withCase } from '../agent/case.ts';
import { Conversation } from '../engine/conversation.ts';
import { trackProseGoal, trackStructuredGoal } from '../engine/goal-tracker.ts';
import type { ConversationStatus } from '../engine/status.ts';
import { StopRules } from '../engine/stop-rules.ts';
import { ToolRecorder } from '../engine/tool-recorder.ts';
import type { Transcript } from '../engine/transcript.ts';
import type { ConversationRecord } from '../record/record.ts';
import { addReported } from '../record/reported-models.ts';
import type { HookEnvironment } from '../tools/hooks.ts';
import { ToolRunner } from '../tools/world.ts';
import type { Attempt } from './attempt.ts';
import type { HookRunner } from './hook-runner.ts';
import type { RunPlan } from './plan.ts';

interface ConversationDeps extends Attempt {
  /** The record so far, with what the setup hook added. */
  start: Omit<ConversationRecord, 'events' | 'ending'>;
  status: ConversationStatus;
  transcript: Transcript;
  hooks: HookRunner;
  environment(): HookEnvironment;
}

/** Joins one conversation's user, world and referee, and gives what the system may see of them. */
export function createConversation(
  plan: RunPlan,
  props: ConversationDeps,
): { conversation: Conversation; current: Case; toolRunner: ToolRunner } {
  const { project, simulator } = plan;
  const { scenario, replicate, recorder, start, status, transcript, hooks, environment } = props;
  const { signal } = status;
  const facts = { ...scenario.facts, ...start.facts };
  const { id, conversationId, now, context } = environment();
  recorder.begin(scenario, facts, context);

  const toolRunner = new ToolRunner({
    initialState: { ...project.rules.initialState, ...scenario.state },
    recorder,
    setup: [start.now ?? null, scenario.context],
    codeOf: plan.toolCode,
    environment,
    allowLiveWrites: project.settings.allow_live_writes ?? false,
    liveTools: props.liveTools,
    isObserved: Boolean(project.hooks.observe),
    replicate,
  });
  const toolRecorder = new ToolRecorder(toolRunner, transcript, status);
  const goal =
    typeof scenario.goal === 'string' && simulator.goalJudge
      ? trackProseGoal(simulator.goalJudge, { goal: scenario.goal, facts, recorder, signal }, transcript)
      : trackStructuredGoal({ ...start, scenario, events: transcript.events }, project.rules, transcript.unfinished);
  const limits = { maxTurns: scenario.max_turns ?? simulator.maxTurns, stallAfter: plan.stallAfter };
  const conversation = new Conversation({
    user: simulator.userFor({
      scenario,
      facts,
      replicate,
      recorder,
      signal,
      onDiscard: (event) => transcript.add(event),
    }),
    stopRules: new StopRules(scenario, transcript, goal, limits),
    transcript,
    toolRecorder,
    status,
    timer: plan.timer,
    observe: project.hooks.observe && (() => hooks.observe()),
    onAgentUsage: (usage) => props.usageTracker.add('agent', usage),
  });

  // Our own work leaves the case, so that a patched Date never reaches retries or deadlines.
  const handle: SimulatedUser = {
    opening: (greeting) => withCase(undefined, () => conversation.opening(greeting)),
    reply: (answer) => withCase(undefined, () => conversation.reply(answer)),
    end: (answer) => withCase(undefined, () => conversation.end(answer)),
  };
  const callTool: Case['callTool'] = recorder.callsNothing
    ? async (name, tool, args) =>
        recorder.unknownValues.guard(await toolRecorder.call(name, tool, args), (fault) => status.fail(fault))
    : (name, tool, args) => toolRecorder.call(name, tool, args);
  const tools = Object.entries(project.tools).map(([name, tool]) => [
    name,
    (args: unknown) => callTool(name, tool, args),
  ]);
  const current: Case = {
    id,
    conversationId,
    tools: Object.fromEntries(tools),
    context,
    now,
    options: structuredClone(plan.options),
    signal,
    simulatedUser: () => handle,
    setPartialAnswer: (read) => conversation.setPartialAnswer(read),
    messages: () => [...transcript.messages],
    onModelReply: ({ reported }) => addReported(props.usageTracker.reported, 'agent', reported),
    callTool,
  };
  return { conversation, current, toolRunner };
}
