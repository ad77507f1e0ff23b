import { existsSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import type { Project } from '../../project/project.ts';
import { credentialKind } from '../../redact/credential-fields.ts';
import { folderFor } from '../../scenario/file-names.ts';
import { findPaths } from '../../scenario/files.ts';
import { inProject } from '../../util/project-scope.ts';
import { mapRules, type Rule, storePolicy } from '../policy/index.ts';
import { type ContextOptions, createContext } from './context.ts';
import { GENERATED_TAG } from './draft.ts';
import { clearAfterChange, DRAFTS, describeDoubt, writeScenario } from './files.ts';
import { type Candidate, type Drafter, type Plan, planDrafts } from './plan.ts';
import { Prover } from './proof.ts';
import { listProseDrafters } from './prose.ts';
import {
  countDropped,
  countUnsettled,
  describeTools,
  type GeneratedScenario,
  type Generation,
  toGenerated,
} from './report.ts';
import { readSources } from './sources.ts';
import { explainStop } from './stop.ts';

export interface GenerateOptions extends ContextOptions {
  /** Prompts, policies, tools' schemas and records. By default, the policy of last time or the agent's system prompt. */
  from?: readonly string[];
  /** 20 by default. Those that are there from last time count. */
  count?: number;
  /** By default, generated/ in the first folder of scenarios. */
  out?: string;
  /** The ids of rules that are in no scenario's way, although they could not be read. They are remembered. */
  assume?: readonly string[];
  onProgress?(step: string): void;
}

const DEFAULT_COUNT = 20;
/** Of one thing to test. More would differ only in their ids. */
const MAX_ROUNDS = 3;
const TRIES_PER_ROUND = 3;

/** Writes scenarios for the rules of a policy. It never changes a file that someone has edited. */
export function generateScenarios(project: Project, options: GenerateOptions = {}): Promise<Generation> {
  return inProject(project.root, async () => {
    const { root, settings } = project;
    const { count = DEFAULT_COUNT, signal, onProgress = () => {}, onWarning } = options;
    const sources = await readSources(project, options.from ?? [], options.assume ?? []);
    const context = createContext(project, sources, options);
    const folder = options.out ? resolve(options.out) : folderFor('generated', settings.scenarios, root);
    const { entries, removed, outdated } = clearAfterChange(project, sources);
    const files = new Map(entries.map(({ scenario, file }) => [scenario.id, resolve(root, file)]));
    const scenarios = entries.map(({ scenario }) => scenario);
    const prover = new Prover(project, scenarios);
    const made = new Map<string, GeneratedScenario>();
    const dropped: string[] = [];
    const toSettle: Rule[] = [];
    const shownFolder = relative(root, folder) || '.';
    const credentials = new Set<string>();
    let total = scenarios.filter(({ tags }) => tags.includes(GENERATED_TAG)).length;

    /** Undefined for a draft that is dropped. */
    async function keep({
      draft,
      assumed,
      leftOpenBy = [],
      review,
    }: Candidate): Promise<GeneratedScenario | undefined> {
      const { id } = draft.scenario;
      const [inFolder, inDrafts] = [join(folder, `${id}.yaml`), join(root, DRAFTS, `${id}.yaml`)];
      const existing = [files.get(id) ?? inFolder, inDrafts].find(existsSync);
      // A draft that is there is reviewed again, so that the report still names what it waits for.
      if (existing === inDrafts) toSettle.push(...((await review()).unsettled ?? []));
      if (existing) return toGenerated(draft, relative(root, existing), 'kept', existing === inDrafts);
      const proven = prover.prove(draft);
      const found = typeof proven === 'string' ? { objection: proven } : await review();
      if (found.objection) dropped.push(found.objection);
      if (found.objection || typeof proven === 'string') return undefined;
      const doubt = describeDoubt(draft, found, shownFolder);
      toSettle.push(...(found.unsettled ?? []));
      const path = doubt ? inDrafts : inFolder;
      writeScenario(path, proven, { tested: draft.rules, assumed, leftOpenBy, doubt });
      prover.add(proven);
      if (!doubt) scenarios.push(proven);
      for (const name of Object.keys(proven.facts).filter(credentialKind)) credentials.add(name);
      return toGenerated(draft, relative(root, path), 'written', Boolean(doubt));
    }

    /** Gives the drafters whose scenario is in the suite. One draft of a kind is enough to read. */
    async function drawFromEach(drafters: readonly Drafter[]): Promise<Drafter[]> {
      const accepted: Drafter[] = [];
      for (const next of drafters) {
        for (let tries = 0; tries < TRIES_PER_ROUND && total < count; tries++) {
          signal?.throwIfAborted();
          const candidate = await next();
          if (!candidate) break;
          const kept = made.has(candidate.draft.scenario.id) ? undefined : await keep(candidate);
          if (!kept) continue;
          made.set(kept.id, kept);
          if (!files.has(kept.id)) onProgress(`${++total} of ${count} scenarios…`);
          if (!kept.isDraft) accepted.push(next);
          break;
        }
      }
      return accepted;
    }

    let plan: Plan | undefined;
    let stoppedBecause: string | undefined;
    try {
      plan = await planDrafts(context, onProgress);
      let drafters = await drawFromEach(plan.drafters);
      const tested = new Set([...made.values()].flatMap(({ rules }) => rules));
      const ofTools = new Set(plan.actions.flatMap(({ rules }) => rules));
      const untested = sources.rules.filter(
        (rule) => !rule.onlyDescribes && !tested.has(rule.id) && !ofTools.has(rule),
      );
      drafters.push(...(await drawFromEach(listProseDrafters(untested, project, context))));
      for (let round = 1; round < MAX_ROUNDS; round++) drafters = await drawFromEach(drafters);
    } catch (error) {
      stoppedBecause = explainStop(error, signal);
    }
    if (sources.policyFiles.length > 0) storePolicy(root, sources, scenarios);
    if (credentials.size > 0)
      onWarning?.(
        `The scenarios hold ${[...credentials].join(', ')} from the records. Commit them only if that is test data.`,
      );
    const reached = await findPaths(settings.scenarios, root);
    const generated = [...made.values()];
    return {
      folder: shownFolder,
      draftFolder: DRAFTS,
      inSuite: generated.every(({ file, isDraft }) => isDraft || reached.has(resolve(root, file))),
      wanted: count,
      total,
      model: context.modelName,
      scenarios: generated,
      removed,
      outdated,
      rules: mapRules(sources.rules, scenarios),
      unsettled: countUnsettled(toSettle),
      tools: describeTools(plan?.actions ?? [], generated),
      dropped: countDropped(dropped),
      stoppedBecause,
    };
  });
}
