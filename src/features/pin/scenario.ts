import type { Project } from '../../project/project.ts';
import { isFaulted } from '../../record/injected-fault.ts';
import type { ConversationRecord } from '../../record/record.ts';
import type { ToolFault } from '../../scenario/faults.ts';
import type { PinnedLine, Scenario } from '../../scenario/scenario.ts';
import { DEFAULT_MAX_TURNS } from '../../user/config.ts';

/** A better agent may take a few more turns, as when it asks before it acts. */
const SPARE_TURNS = 4;

/** Raises the turn limit where it leaves no room for a conversation's turns and `spare` more. */
export function withRoomFor(scenario: Scenario, turns: number, { users }: Project, spare = SPARE_TURNS): Scenario {
  const limit = scenario.max_turns ?? Math.min(...users.map(({ config }) => config.max_turns ?? DEFAULT_MAX_TURNS));
  return turns + spare > limit ? { ...scenario, max_turns: turns + spare } : scenario;
}

/** The opening is the first line, unless that needs the greeting before it or a value filled in. */
export function withLines(scenario: Scenario, pinned: PinnedLine[]): Scenario {
  const [{ after, say } = {}] = pinned;
  return { ...scenario, pinned, opening_utterance: after || say?.includes('⟦') ? undefined : say };
}

/** Chance would fall otherwise under a new id, so such a fault gets the calls that it hit. */
export function pinFaults(faults: readonly ToolFault[], { events }: ConversationRecord): ToolFault[] {
  const fired = events.filter(isFaulted).map(({ fault }) => fault);
  return faults.flatMap(({ chance, ...fault }, index) => {
    if (chance === undefined) return fault;
    const on_call = fired.filter((one) => one.index === index).map(({ call }) => call);
    return on_call.length > 0 ? { ...fault, on_call } : [];
  });
}

/** Leaves out the scripted lines that a person who played the user did not say. They would replace the pinned ones. */
export function withoutUnsaidLines(scenario: Scenario, { events }: ConversationRecord): Scenario {
  const wasSaid = (turn: number | undefined, kind: string): boolean =>
    turn === undefined ||
    events.some((event) => event.type === 'user' && event.turn === turn && event.line?.kind === kind);
  return {
    ...scenario,
    constraints: scenario.constraints.filter(({ state_at_turn }) => wasSaid(state_at_turn, 'constraint')),
    interruptions: scenario.interruptions.filter(({ at_turn }) => wasSaid(at_turn, 'interruption')),
  };
}
