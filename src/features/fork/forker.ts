import { readKeepsState, type SystemConfig } from '../../agent/config.ts';
import { restoreTurns } from '../../engine/restore-turns.ts';
import { choose, type Project } from '../../project/project.ts';
import { type Ending, isUnscoredEnding } from '../../record/ending.ts';
import type { RecordEvent } from '../../record/record.ts';
import { splitIntoTurns } from '../../record/turns.ts';
import { Budget, withinLimits } from '../../run/budget/budget.ts';
import { runSuite } from '../../run/execute.ts';
import type { RunOptions } from '../../run/options.ts';
import type { Variation } from '../../run/resolve.ts';
import type { ScorePolicy } from '../../run/scoring/scorer.ts';
import { haveFixturesChanged } from '../../run/sources/sources.ts';
import { checkPassedAgain } from '../../run/spec.ts';
import type { RunManifest } from '../../store/manifest.ts';
import { passedOf } from '../../store/result.ts';
import { WITHHELD_STATE } from '../../store/withheld.ts';
import { InputError } from '../../util/errors.ts';
import { inProject } from '../../util/project-scope.ts';
import { counted } from '../../util/text.ts';
import { explainVerdict } from '../metrics/index.ts';
import type { Origin, OriginOptions } from './origin.ts';
import {
  type BranchDivergence,
  findBranchDivergence,
  fingerprintTurns,
  type MatchMode,
  type TurnFingerprint,
} from './path.ts';
import { checkRepeatable, hasVisits, replayUserTurns, unrestorableWrite } from './restore.ts';

export interface BranchOptions
  extends Omit<RunOptions, 'selection' | 'shard' | 'replicates' | 'cassettes' | 'resume' | 'executor'>,
    OriginOptions {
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

interface ForkedAgent {
  system: SystemConfig;
  keepsState: boolean;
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

  static async open(project: Project, origin: Origin, options: BranchOptions): Promise<Forker> {
    const { root, systems } = project;
    checkPassedAgain(origin.run, options, { mayDiffer: true });
    const system = choose(systems, 'system', options.system ?? ownManifest(origin.run).system?.name);
    const keepsState = !options.agent && (await inProject(root, () => readKeepsState(system, root, options.adapter)));
    return new Forker(project, origin, options, { system, keepsState });
  }

  private constructor(project: Project, origin: Origin, given: BranchOptions, agent: ForkedAgent) {
    const options = withinLimits(given);
    const { run, record, entry } = origin;
    const { first_replicate = 0, replicates, imported_from } = run.manifest;
    const { simulated_user } = ownManifest(run);
    checkRepeatable(record, entry.scenario, options.walk);
    // Without limits, the budget still counts the calls.
    this.budget = options.budget ?? new Budget({});
    this.system = agent.system;
    this.rerunsPrefix = options.walk ?? (agent.keepsState || hasBackend(origin) || hasVisits(record));
    if (!this.rerunsPrefix && agent.keepsState) {
      throw new InputError(
        `${this.system.name} keeps its own state, so it has to answer the earlier turns again. Leave out --no-walk.`,
      );
    }
    let { initialState } = project.rules;
    if (!imported_from && haveFixturesChanged(project, run.manifest)) {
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
    this.#options = this.budget.keep({
      ...options,
      system: this.system.name,
      user: options.user ?? simulated_user?.name,
    });
    const others = project.suite.entries.filter(({ scenario }) => scenario.id !== entry.scenario.id);
    this.#project = {
      ...project,
      suite: { ...project.suite, entries: [entry, ...others] },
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
    const run = await runSuite(this.#project, this.#options, {
      ...this.#branchAt(turn, say),
      replicates: count,
      scorePolicy: this.#noteDivergences(turn, divergences),
    });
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

  #branchAt(turn: number, say: string | undefined): Variation {
    const { entry, run } = this.#origin;
    const { tools, users } = this.#project;
    const before = this.#turns.slice(0, turn);
    const lost = this.rerunsPrefix ? undefined : unrestorableWrite(before, tools);
    if (lost) {
      this.#options.onWarning?.(
        `The agent's own call of ${lost.name} is restored in the record only. If it changed something that later turns need, use --walk.`,
      );
    }
    const logged = before
      .flat()
      .findLast((event) => event.type === 'tool' && event.error === undefined && tools[event.name]?.readOnly !== true);
    if (this.#origin.isLog && this.#options.goal !== undefined && logged?.type === 'tool' && !this.rerunsPrefix) {
      this.#options.onWarning?.(
        `The log's own call of ${logged.name} at turn ${logged.turn} comes before the fork, and is judged with each branch. Put it in the goal, or fork earlier.`,
      );
    }
    const followsRules = choose(users, 'simulated user', this.#options.user).config.provider === 'rules';
    return {
      purpose: 'fork',
      cassettes: 'no_record',
      firstReplicate: this.#nextSeed,
      selection: { ids: [entry.scenario.id], by_outcome: run.id },
      repeated: { turns: before, areRestored: !this.rerunsPrefix },
      middleware: (given) => [
        replayUserTurns({ turns: this.#turns.slice(0, turn + 1), path: this.#path, say, followsRules }),
        ...(this.rerunsPrefix ? [] : [restoreTurns(before, tools)]),
        ...given,
      ],
    };
  }

  /** A branch that differs from the record before `turn` counts in no rate, so it needs no full verdict. */
  #noteDivergences(turn: number, divergences: Map<number, BranchDivergence | undefined>): ScorePolicy {
    return {
      wantsOnlyPassed: (record) => {
        if (isUnscoredEnding(record.ending)) return false;
        const path = fingerprintTurns(record, this.#origin.entry.scenario, this.#project.masks);
        const divergence = findBranchDivergence(this.#path, path, turn, this.#options.match ?? 'words');
        divergences.set(record.replicate, divergence);
        return divergence !== undefined;
      },
    };
  }
}

/** A record cannot put back a backend that hooks seed or observe. */
function hasBackend({ record }: Origin): boolean {
  return Boolean(record.facts ?? record.context) || record.events.some(({ type }) => type === 'observation');
}

/** An imported run names another program's agent and user. */
function ownManifest({ manifest }: Origin['run']): Partial<RunManifest> {
  return manifest.imported_from ? {} : manifest;
}
