import { answering, type CommonFlags, command, wholeNumber } from '../../command/command.ts';
import { EXIT } from '../../command/exit.ts';
import { interruption } from '../../command/interrupt.ts';
import { note, setStatusLine, warn } from '../../command/output.ts';
import { addLimitOptions } from '../../command/run-options.ts';
import { Verbatim } from '../../format/json.ts';
import { loadProject } from '../../project/load.ts';
import { Budget } from '../../run/budget/budget.ts';
import type { BudgetLimits } from '../../run/budget/guard.ts';
import { draftKnownFacts } from './facts/draft-facts.ts';
import { renderFactDrafts } from './facts/render.ts';
import { type GenerateOptions, generateScenarios } from './generate.ts';
import { renderGeneration } from './render.ts';

type Flags = CommonFlags & BudgetLimits & GenerateOptions & { facts?: boolean };

const LOG_INTERVAL_MS = 10_000;
let loggedAt = performance.now();

function showProgress(step: string): void {
  if (process.stderr.isTTY) setStatusLine(step);
  else if (performance.now() - loggedAt > LOG_INTERVAL_MS) {
    loggedAt = performance.now();
    note(step);
  }
}

const generate = command(
  'generate',
  "Write scenarios from the agent's prompt, policy and tools",
  'scenarios generate --from policy.md --count 50',
  'scenarios generate --from prompt.txt tools.json records.json --no-model',
  'scenarios generate --facts --from prompt.txt',
)
  .option('--from <files...>', "prompts and policies as text; tools' schemas and records as JSON or YAML")
  .option('--facts', "draft known_fact checks from the prompt's figures, and no scenarios")
  .option('--count <n>', 'how many, with those from last time (default: 20)', wholeNumber(1, 5000))
  .option('--seed <n>', 'draw other records (default: 0)', wholeNumber(0, 2 ** 32))
  .option('--out <folder>', "where they go (default: generated/ in the scenarios' folder)")
  .option('--assume <rules...>', "ids of sentences that could not be read, and are in no scenario's way")
  .option('--no-model', "send nothing to the project's model");

export default addLimitOptions(generate).action(
  answering(async ({ project: location, ...flags }: Flags) => {
    const project = await loadProject(location, { mayHaveNoScenarios: true });
    const budget = new Budget(flags);
    const options: GenerateOptions = {
      ...flags,
      signal: interruption(),
      onProgress: showProgress,
      onWarning: warn,
      wrapModel: (model, name) => budget.wrapModel(model, name, project.settings.prices),
    };
    if (flags.facts) {
      const drafts = await draftKnownFacts(project, options);
      const exitCode = drafts.stoppedBecause ? EXIT.insufficient : EXIT.done;
      return { json: drafts, text: renderFactDrafts(drafts), exitCode };
    }
    const generation = await generateScenarios(project, options).finally(() => setStatusLine(''));
    const scenarios = generation.scenarios.map((one) => ({
      ...one,
      requests: one.requests.map((request) => ({ ...request, args: new Verbatim(request.args) })),
    }));
    const isShort = generation.stoppedBecause !== undefined || generation.total === 0;
    return {
      json: { ...generation, scenarios },
      text: renderGeneration(generation),
      next: isShort ? [] : [['Read them, then run them', 'sparring run --tag generated'] as const],
      exitCode: isShort ? EXIT.insufficient : EXIT.done,
    };
  }),
);
