import type { SimulatedUser } from '../agent/case.ts';
import { type Case, withCase } from '../agent/case.ts';
import { Conversation } from '../engine/conversation.ts';
import { watchProseGoal, watchStructuredGoal } from '../engine/goal-tracker.ts';
import type { Fate } from '../engine/status.ts';
import { Referee } from '../engine/stop-rules.ts';
import { ToolDesk } from '../engine/tool-recorder.ts';
import type { Transcript } from '../engine/transcript.ts';
import type { ConversationRecord } from '../record/record.ts';
import { addReported } from '../record/reported-models.ts';
import type { HookEnvironment } from '../tools/hooks.ts';
import { World } from '../tools/world.ts';
import type { Attempt } from './attempt.ts';
import type { HookRunner } from './hook-runner.ts';
import type { RunPlan } from './plan.ts';

interface Props extends Attempt {
  /** The record so far, with what the setup hook added. */
  start: Omit<ConversationRecord, 'events' | 'ending'>;
  fate: Fate;
  transcript: Transcript;
  hooks: HookRunner;
  environment(): HookEnvironment;
}

/** Joins one conversation's user, world and referee, and gives what the system may see of them. */
export function setStage(plan: RunPlan, props: Props): { conversation: Conversation; current: Case; world: World } {
  const { project, simulator } = plan;
  const { scenario, replicate, player, start, fate, transcript, hooks, environment } = props;
  const { signal } = fate;
  const facts = { ...scenario.facts, ...start.facts };
  const { id, conversationId, now, context } = environment();
  player.begin(scenario, facts, context);

  const world = new World({
    initialState: { ...project.rules.initialState, ...scenario.state },
    player,
    setup: [start.now ?? null, scenario.context],
    codeOf: plan.toolCode,
    environment,
    allowLiveWrites: project.settings.allow_live_writes ?? false,
    liveTools: props.liveTools,
    isObserved: Boolean(project.hooks.observe),
    replicate,
  });
  const desk = new ToolDesk(world, transcript, fate);
  const goal =
    typeof scenario.goal === 'string' && simulator.goalReader
      ? watchProseGoal(simulator.goalReader, { goal: scenario.goal, facts, player, signal }, transcript)
      : watchStructuredGoal({ ...start, scenario, events: transcript.events }, project.rules);
  const limits = { maxTurns: scenario.max_turns ?? simulator.maxTurns, stallAfter: plan.stallAfter };
  const conversation = new Conversation({
    user: simulator.userFor({
      scenario,
      facts,
      replicate,
      player,
      signal,
      onDiscard: (event) => transcript.add(event),
    }),
    referee: new Referee(scenario, transcript, goal, limits),
    transcript,
    desk,
    fate,
    timer: plan.timer,
    observe: project.hooks.observe && (() => hooks.observe()),
    onAgentUsage: (usage) => props.bill.add('agent', usage),
  });

  // Our own work leaves the case, so that a patched Date never reaches retries or deadlines.
  const handle: SimulatedUser = {
    opening: (greeting) => withCase(undefined, () => conversation.opening(greeting)),
    reply: (answer) => withCase(undefined, () => conversation.reply(answer)),
    end: (answer) => withCase(undefined, () => conversation.end(answer)),
  };
  const callTool: Case['callTool'] = player.callsNothing
    ? async (name, tool, args) =>
        player.unknownValues.guard(await desk.call(name, tool, args), (fault) => fate.fail(fault))
    : (name, tool, args) => desk.call(name, tool, args);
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
    onModelReply: ({ reported }) => addReported(props.bill.reported, 'agent', reported),
    callTool,
  };
  return { conversation, current, world };
}
