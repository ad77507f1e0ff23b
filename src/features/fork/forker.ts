import { readCapabilities, type SystemConfig } from '../../agent/config.ts';
import { choose, type Project } from '../../project/project.ts';
import { type Ending, isUnscoredEnding } from '../../record/ending.ts';
import type { RecordEvent } from '../../record/record.ts';
import { isRichEvent } from '../../record/record.ts';
import { runSuite } from '../../run/execute.ts';
import type { RunOptions } from '../../run/options.ts';
import type { RunPlan } from '../../run/plan.ts';
import { haveFixturesChanged } from '../../run/sources/sources.ts';
import { passedOf } from '../../store/result.ts';
import { WITHHELD_STATE } from '../../store/withheld.ts';
import { InputError } from '../../util/errors.ts';
import { counted } from '../../util/text.ts';
import { Budget } from '../cost/budget.ts';
import type { BudgetLimits } from '../cost/budget-guard.ts';
import { explainVerdict } from '../metrics/explain.ts';
import { type Origin, splitIntoTurns } from './origin.ts';
import {
  type BranchDivergence,
  findBranchDivergence,
  fingerprintTurns,
  type MatchMode,
  type TurnFingerprint,
} from './path.ts';
import { replayUserTurns } from './replay-user.ts';
import { restoreTurns, unrestorableWrite } from './restore.ts';

type Passed =
  | 'system'
  | 'agent'
  | 'adapter'
  | 'middleware'
  | 'user'
  | 'concurrency'
  | 'signal'
  | 'onWarning'
  | 'onStart'
  | 'onResult';

export interface BranchOptions extends Pick<RunOptions, Passed>, BudgetLimits {
  /** Which of the scenario's conversations. The default is the first that did not pass. */
  replicate?: number;
  /** Have the agent answer the earlier turns itself. The default is to, wherever a record cannot restore it. */
  walk?: boolean;
  match?: MatchMode;
}

export interface Branch {
  runId: string;
  /** Also its seed. */
  replicate: number;
  passed: boolean | null;
  ending: Ending;
  turns: number;
  reasons: string[];
  /** Set on a branch that left the recorded path before the fork. It is counted in no rate. */
  departure?: BranchDivergence;
}

export interface Batch {
  runId: string;
  branches: Branch[];
  /** Why it lacks some branches or verdicts. */
  stoppedBecause?: string;
}

/** Runs branches of one recorded conversation. All of them share a budget, and no two a seed. */
export class Forker {
  readonly budget: Budget;
  readonly system: SystemConfig;
  readonly rerunsPrefix: boolean;
  readonly #origin: Origin;
  readonly #options: BranchOptions;
  readonly #project: Project;
  readonly #turns: RecordEvent[][];
  readonly #path: TurnFingerprint[];
  #nextSeed: number;

  constructor(project: Project, origin: Origin, options: BranchOptions) {
    const { run, record, entry } = origin;
    const { system, simulated_user, first_replicate = 0, replicates } = run.manifest;
    if (record.events.some(isRichEvent)) {
      throw new InputError(
        `${record.scenario} has message parts, a later visit or tool calls by the user, which a fork cannot repeat.`,
      );
    }
    this.budget = new Budget(options);
    this.system = choose(project.systems, 'system', options.system ?? system.name);
    this.rerunsPrefix = options.walk ?? needsRerun(this.system, origin, options);
    if (!this.rerunsPrefix && keepsOwnState(this.system, options)) {
      throw new InputError(
        `${this.system.name} keeps its own state, so it has to answer the earlier turns again. Leave out --no-walk.`,
      );
    }
    let { initialState } = project.rules;
    if (haveFixturesChanged(project, run.manifest)) {
      initialState = run.initialState();
      if (WITHHELD_STATE in initialState) {
        throw new InputError(
          `The fixtures have changed since ${run.id}, whose state holds credentials that cannot be put back here. Fork it on the machine that ran it, or run it again.`,
        );
      }
      options.onWarning?.(
        `The tools or hooks have changed since ${run.id}. Branches start from the state it recorded.`,
      );
    }
    this.#origin = origin;
    const { maxCalls: _maxCalls, maxCost: _maxCost, ...unlimited } = options;
    this.#options = { ...unlimited, system: this.system.name, user: options.user ?? simulated_user?.name };
    this.#project = {
      ...project,
      suite: { ...project.suite, entries: [entry] },
      settings: { ...project.settings, now: record.now },
      rules: { ...project.rules, initialState },
    };
    this.#turns = splitIntoTurns(record.events);
    this.#path = fingerprintTurns(record, entry.scenario, project.masks);
    this.#nextSeed = first_replicate + replicates;
  }

  /** Has the agent answer the user's message of `turn` afresh, `count` times, and goes on from there. */
  async runBranches(turn: number, count: number, say?: string): Promise<Batch> {
    const { result } = this.#origin;
    if (!Number.isInteger(turn) || turn < 1 || turn > result.turns) {
      throw new InputError(
        `${result.scenario} has ${counted(result.turns, 'turn')}, so it cannot be forked at turn ${turn}.`,
      );
    }
    const divergences = new Map<number, BranchDivergence | undefined>();
    const adjust = (plan: RunPlan): RunPlan => this.#adjust(plan, turn, say, divergences);
    const options = this.budget.keep({ ...this.#options, replicates: count, cassettes: 'no_record', adjust });
    const run = await runSuite(this.#project, options);
    this.#nextSeed += count;
    const branches = run.results().map((branch): Branch => {
      const { replicate, ending, turns } = branch;
      const departure = divergences.get(replicate);
      return {
        runId: run.id,
        replicate,
        passed: passedOf(branch),
        ending,
        turns,
        reasons: explainVerdict(branch),
        departure,
      };
    });
    return { runId: run.id, branches, stoppedBecause: run.manifest.stopped_because };
  }

  #adjust(
    plan: RunPlan,
    turn: number,
    say: string | undefined,
    divergences: Map<number, BranchDivergence | undefined>,
  ): RunPlan {
    const { entry, run: earlier } = this.#origin;
    const { tools, masks } = this.#project;
    const before = this.#turns.slice(0, turn);
    const lost = this.rerunsPrefix ? undefined : unrestorableWrite(before, tools);
    if (lost) {
      plan.onWarning(
        `The agent's own call of ${lost.name} is restored in the record only. If it changed something that later turns need, use --walk.`,
      );
    }
    const score: RunPlan['score'] = (scoring) => {
      const { record } = scoring;
      if (isUnscoredEnding(record.ending)) return plan.score(scoring);
      const departure = findBranchDivergence(
        this.#path,
        fingerprintTurns(record, entry.scenario, masks),
        turn,
        this.#options.match ?? 'words',
      );
      divergences.set(record.replicate, departure);
      return plan.score({ ...scoring, passedOnly: departure !== undefined });
    };
    const isRulePlayed = plan.run.simulated_user?.provider === 'rules';
    return {
      ...plan,
      run: {
        ...plan.run,
        purpose: 'fork',
        first_replicate: this.#nextSeed,
        suite_size: earlier.manifest.suite_size,
        selection: { ids: [entry.scenario.id], by_outcome: earlier.id },
      },
      middleware: [
        replayUserTurns({ turns: this.#turns.slice(0, turn + 1), path: this.#path, say, isRulePlayed }),
        ...(this.rerunsPrefix ? [] : [restoreTurns(before, tools)]),
        ...plan.middleware,
      ],
      score,
    };
  }
}

function keepsOwnState(system: SystemConfig, { agent, adapter }: BranchOptions): boolean {
  return !agent && readCapabilities(system, undefined, adapter).keepsState;
}

/** A record cannot put back a backend that hooks seed or observe. */
function needsRerun(system: SystemConfig, { record }: Origin, options: BranchOptions): boolean {
  const hasBackend =
    Boolean(record.facts ?? record.context) || record.events.some(({ type }) => type === 'observation');
  return keepsOwnState(system, options) || hasBackend;
}
