import { relative, resolve } from 'node:path';
import { splitSpec } from '../../../check/checkers/catalogue.ts';
import { History } from '../../../check/history.ts';
import { runChecker } from '../../../check/run-checker.ts';
import { fold } from '../../../check/scalar.ts';
import { mentions, parseQuantities } from '../../../check/text/mention.ts';
import { compileTopic } from '../../../check/text/pattern.ts';
import { isComparable, isSameQuantity, type Quantity, quantitiesIn } from '../../../check/text/quantities.ts';
import { agentSaid } from '../../../check/text/questions.ts';
import { yamlLibrary } from '../../../config/libraries.ts';
import type { Project } from '../../../project/project.ts';
import type { Outcome } from '../../../record/verdict.ts';
import { blankScenario } from '../../../run/scoring/logs.ts';
import { InputError } from '../../../util/errors.ts';
import { replaceFile } from '../../../util/files.ts';
import { inProject } from '../../../util/project-scope.ts';
import { readStamped, stamp } from '../../../util/stamped-file.ts';
import { splitWords } from '../../../util/words.ts';
import { asFields } from '../../../wire/fields.ts';
import { findRules, type Rule, readRules } from '../../policy/index.ts';
import { type ContextOptions, createContext } from '../context.ts';
import { choosePolicyFiles } from '../sources.ts';
import { explainStop } from '../stop.ts';
import { type Fact, readFact } from './read-fact.ts';
import { findLimit } from './scope.ts';

export interface FactOptions extends ContextOptions {
  /** Prompts and policies. By default, the agent's system prompt, or the policy that scenarios were generated from. */
  from?: readonly string[];
  /** The folder of the draft. By default, drafts/. */
  out?: string;
}

type Source = Pick<Rule, 'text' | 'file' | 'line'>;

export interface FactDrafts {
  /** From the project's folder. */
  file: string;
  /** `kept` is a file that someone has edited. With no check, nothing is written. */
  status: 'written' | 'kept' | 'none';
  /** `needsJudge`: code alone cannot read even the prompt's own wording of it. */
  checks: ({ id: string; needsJudge: boolean } & Fact & Source)[];
  /** The sentences with a figure that gave no check. */
  skipped: ({ reason: string } & Source)[];
  /** A budget, an outage or Ctrl-C. Drafting again goes on from there. */
  stoppedBecause?: string;
}

/** Drafts a `known_fact` check for each figure that the prompt states of every case, for `every_conversation`. */
export function draftKnownFacts(project: Project, options: FactOptions = {}): Promise<FactDrafts> {
  return inProject(project.root, async (): Promise<FactDrafts> => {
    const { root, rules: config } = project;
    const rules = readPrompt(project, options.from ?? []);
    const { reader } = createContext(project, { policyFiles: [], rules, assumed: [], tools: [], state: {} }, options);
    const found: Pick<FactDrafts, 'checks' | 'skipped' | 'stoppedBecause'> = { checks: [], skipped: [] };
    try {
      for (const rule of rules) {
        const { text, file, line } = rule;
        const fact = await readFact(text, reader);
        if (typeof fact === 'string') found.skipped.push({ text, file, line, reason: fact });
        if (typeof fact !== 'object') continue;
        const id = `fact_${splitWords(fact.about).join('_')}`;
        const outcome = checkAnswer(fact, text);
        const isRead = outcome === 'pass' || outcome === 'undecided';
        const reason = isRead
          ? (findOtherFigure(fact, rules) ??
            findExistingCheck(id, fact, config) ??
            (await findLimit(fact, rule, rules, reader)))
          : 'the check would not pass that very sentence';
        if (reason) found.skipped.push({ text, file, line, reason });
        else if (!found.checks.some((one) => one.id === id))
          found.checks.push({ id, ...fact, needsJudge: outcome === 'undecided', text, file, line });
      }
    } catch (error) {
      found.stoppedBecause = explainStop(error, options.signal);
    }
    const path = resolve(options.out ?? resolve(root, 'drafts'), 'known-facts.yaml');
    const status = found.checks.length === 0 ? 'none' : readStamped(path)?.isEdited ? 'kept' : 'written';
    if (status === 'written') replaceFile(path, stamp('scenarios generate --facts', toYaml(found.checks)));
    return { file: relative(root, path), status, ...found };
  });
}

function readPrompt(project: Project, from: readonly string[]): Rule[] {
  const inline = asFields(project.settings.system.model).system_prompt;
  if (from.length === 0 && typeof inline === 'string') return findRules(inline, 'system_prompt');
  const rules = readRules(choosePolicyFiles(project, from), project.root);
  if (rules.length > 0) return rules;
  throw new InputError("There is no prompt to read. Name the agent's system prompt, as a text file, with --from.");
}

/** A check must not fail an agent that repeats another sentence of its prompt. */
function findOtherFigure({ about, value }: Fact, rules: readonly Rule[]): string | undefined {
  const topic = compileTopic([about]);
  const wanted = parseQuantities(value);
  const differs = (said: Quantity): boolean =>
    wanted.some((one) => isComparable(one, said)) && !wanted.some((one) => isSameQuantity(one, said));
  const other = rules.find(({ text }) => topic(fold(text)).length > 0 && quantitiesIn(fold(text)).some(differs));
  return other && `line ${other.line} has another figure for "${about}"`;
}

function checkAnswer(fact: Fact, answer: string): Outcome {
  const input = { scenario: blankScenario(''), events: [agentSaid(1, answer)] };
  const history = new History(input, { checkers: {}, undoes: {}, initialState: {} });
  return runChecker({ name: 'known_fact', ...fact }, history, 0).outcome;
}

/** The project may have the check from last time, and the prompt may have changed since. */
function findExistingCheck(
  id: string,
  { value }: Fact,
  { everyConversation = [] }: Project['rules'],
): string | undefined {
  const existing = everyConversation.find((check) => check.id === id);
  if (!existing) return undefined;
  const known = String(splitSpec(existing.checker).settings.value);
  return mentions(known, value)
    ? `${id} checks it already`
    : `${id} in the project file is out of date: it has ${known}`;
}

function toYaml(checks: FactDrafts['checks']): string {
  const entries = checks.map(({ id, about, value, needsJudge, text, file, line }) => {
    const check = { id, checker: { name: 'known_fact', about: [about], value } };
    const flow = yamlLibrary().stringify(check, { collectionStyle: 'flow', compat: 'yaml-1.1', lineWidth: 0 });
    return `  # ${file.replace(/\s/g, ' ')}:${line}: ${text}${needsJudge ? ' (takes a judge)' : ''}\n  - ${flow}`;
  });
  const advice = '# Add synonyms to each `about`, and move the checks that you want to the project file.\n';
  return `${advice}every_conversation:\n${entries.join('')}`;
}
