import type { Recording } from '../../cassette/recording.ts';
import type { Project } from '../../project/project.ts';
import { addUsage, ROLES, type Role, type Usage } from '../../record/usage.ts';
import { modelOf, moneyFor, priceOf } from '../../run/budget/prices.ts';
import { ASSUMED_CALL, callTurns, userCallRate } from '../../run/budget/reservations.ts';
import type { RunOptions } from '../../run/options.ts';
import { type ResolvedRun, resolveRun } from '../../run/resolve.ts';
import { checkResumable, recoveredRecordings } from '../../run/resume.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { sum } from '../../stats/descriptive.ts';
import { conversationKey, passedOf, type Result } from '../../store/result.ts';
import { listRuns } from '../../store/runs.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { totalUsage } from './cost.ts';
import { readRecordings } from './recordings.ts';

/** `expected`: the agent answers as it did before. `most`: every conversation is new, and runs to its turn limit. */
export interface Forecast<Value = number> {
  expected: Value;
  most: Value;
}

export interface RoleEstimate {
  role: Role;
  model?: string;
  calls: Forecast;
  /** Expected calls that the cassettes answer. They are not among `calls`. */
  replayed: number;
  money: Forecast<number | null>;
  /** No call of this role has been measured, so its tokens are a guess. */
  tokensAssumed: boolean;
}

export interface Estimate {
  dryRun: true;
  system: string;
  scenarios: number;
  conversations: number;
  turns: Forecast;
  calls: Forecast;
  money: Forecast<number | null>;
  roles: RoleEstimate[];
  /** The earlier run that gave the conversations' lengths and the calls' sizes. */
  basedOn?: string;
}

type Counts = Record<Role, Forecast & { replayed: number }>;

/** What a run would take. It calls nothing and stores nothing. */
export async function estimateRun(project: Project, options: RunOptions = {}): Promise<Estimate> {
  const plan = await resolveRun(project, options);
  const { run, resume, entries } = plan;
  if (resume) checkResumable(plan, resume);
  const last = findLastRun(plan);
  const [before, done] = [scoredIn(last), scoredIn(resume)];
  const recovered = recoveredRecordings(resume);
  const measured = totalUsage([...before.values()]);
  const counts = Object.fromEntries(ROLES.map((role) => [role, { expected: 0, most: 0, replayed: 0 }])) as Counts;
  let conversations = 0;

  for (const { scenario, digest } of entries) {
    const { all, fresh } = readRecordings(scenario, project, [plan.simulator]);
    const isUnchanged = last?.scenarios().get(scenario.id)?.digest === digest;
    const judged = isUnchanged ? all.filter(({ kind }) => kind === 'judge') : [];
    const usable = [
      ...(run.cassette_mode === 'record' ? [] : [...fresh, ...judged]),
      ...(recovered.get(scenario.id) ?? []),
    ];
    for (const { kind, usage } of all)
      if (kind !== 'tools' && kind !== 'agent' && usage) addUsage(measured, kind, usage);
    for (let replicate = 0; replicate < run.replicates; replicate++) {
      const key = conversationKey({ scenario: scenario.id, replicate });
      if (done.has(key)) continue;
      conversations++;
      const own = usable.filter((recording) => (recording.replicate ?? replicate) === replicate);
      count(counts, plan, scenario, own, isUnchanged ? before.get(key) : undefined);
    }
  }

  const answers = sum([...before.values()], ({ turns }) => turns);
  const roles = ROLES.filter((role) => counts[role].most > 0).map((role) =>
    estimateRole(role, counts[role], plan, measured[role], role === 'agent' ? answers : measured[role]?.calls),
  );
  const moneyOf = (bound: keyof Forecast): number | null =>
    roles.some(({ money }) => money[bound] === null) ? null : sum(roles, ({ money }) => money[bound] ?? 0);
  return {
    dryRun: true,
    system: run.system.name,
    scenarios: entries.length,
    conversations,
    turns: { expected: counts.agent.expected, most: counts.agent.most },
    calls: { expected: sum(roles, ({ calls }) => calls.expected), most: sum(roles, ({ calls }) => calls.most) },
    money: { expected: moneyOf('expected'), most: moneyOf('most') },
    roles,
    basedOn: last?.id,
  };
}

function count(counts: Counts, plan: ResolvedRun, scenario: Scenario, recorded: Recording[], last?: Result): void {
  const lastLength = last?.turns;
  const turnsOf = (role: Role): number[] => recorded.flatMap(({ kind, turn }) => (kind === role ? (turn ?? 0) : []));
  const most = callTurns(scenario, plan);
  // Goal checks are shared by replicates, so they are this conversation's only if its user's turns are recorded too.
  const isKnown = most.user.length === 0 || turnsOf('user').length > 0 || lastLength !== undefined;
  const reached = isKnown ? Math.max(0, ...turnsOf('user'), ...turnsOf('goal_check')) : 0;
  const expected = callTurns(scenario, plan, lastLength ?? (reached || undefined));
  for (const role of ROLES) {
    const turns = new Set(isKnown ? turnsOf(role) : []);
    const replayed = expected[role].filter((turn) => (role === 'judge' ? turns.size > 0 : turns.has(turn))).length;
    const rate = role === 'user' && last ? userCallRate(scenario, plan, last) : 1;
    counts[role].most += Math.round(most[role].length * rate);
    counts[role].expected += Math.round((expected[role].length - replayed) * rate);
    counts[role].replayed += Math.round(replayed * rate);
  }
}

/** `measured` was spent over `occasions`: calls, or for the agent, answers. */
function estimateRole(
  role: Role,
  counts: Counts[Role],
  { run }: ResolvedRun,
  measured?: Usage,
  occasions = 0,
): RoleEstimate {
  const [usage, per] = measured && occasions > 0 ? [measured, occasions] : [ASSUMED_CALL, 1];
  const money = moneyFor(usage, priceOf(run, role));
  const forecast = <Value>(of: (count: number) => Value): Forecast<Value> => ({
    expected: of(counts.expected),
    most: of(counts.most),
  });
  return {
    role,
    model: modelOf(run, role),
    calls: forecast((count) => Math.ceil((count * usage.calls) / per)),
    replayed: counts.replayed,
    money: forecast((count) => (count === 0 ? 0 : money === null ? null : (count * money) / per)),
    tokensAssumed: usage === ASSUMED_CALL,
  };
}

function findLastRun({ project, run }: ResolvedRun): StoredRun | undefined {
  let partial: StoredRun | undefined;
  for (const earlier of listRuns(project.root)) {
    const { system, simulated_user, selection, status } = earlier.manifest;
    if (system.name !== run.system.name || simulated_user?.version !== run.simulated_user?.version) continue;
    if (!selection && status === 'complete') return earlier;
    partial ??= earlier;
  }
  return partial;
}

function scoredIn(run: StoredRun | undefined): Map<string, Result> {
  const scored = (run?.results() ?? []).filter((result) => passedOf(result) !== null);
  return new Map(scored.map((result) => [conversationKey(result), result]));
}
