import { Option } from 'commander';
import { answering, type CommonFlags, command, wholeNumber } from '../../command/command.ts';
import { EXIT } from '../../command/exit.ts';
import { note } from '../../command/output.ts';
import { addConcurrencyOption, addLimitOptions, toRunOptions } from '../../command/run-options.ts';
import { Verbatim } from '../../format/json.ts';
import { countOf } from '../../format/numbers.ts';
import { paint } from '../../format/terminal.ts';
import { loadProject } from '../../project/load.ts';
import { openRun } from '../../store/runs.ts';
import { InputError } from '../../util/errors.ts';
import { addGoalOptions } from '../pin/index.ts';
import { type ForkOptions, fork } from './fork.ts';
import { renderFork, renderSearch } from './render.ts';
import { DEFAULT_SEARCH_CALLS, type Probe, searchFork } from './search.ts';

type Flags = CommonFlags & Partial<ForkOptions> & { search?: boolean };

const forkCommand = command(
  'fork',
  'Go on from a recorded turn, or find the turn where a conversation was lost',
  'fork latest oslo-fare-cap --turn 4',
  'fork latest oslo-fare-cap --turn 4 --say "and keep it under 300"',
  'fork latest oslo-fare-cap --search',
  'fork latest ticket-812 --turn 3 --goal "refund: { order: A-7 }"',
)
  .argument('<run>', 'an id, a unique prefix of one, or latest')
  .argument('<scenario>', "a scenario's id, or a logged conversation's")
  .option('--turn <n>', 'have the agent answer this turn afresh, and go on from there', wholeNumber())
  .addOption(
    new Option(
      '--search',
      `fork along the whole conversation, by default within ${DEFAULT_SEARCH_CALLS} calls`,
    ).conflicts(['turn', 'say']),
  )
  .option('--say <text>', "replace the user's message of that turn")
  .option('--branches <n>', 'how many times (default: 8, or 4 at a time in a search)', wholeNumber(1, 10_000))
  .option('--replicate <n>', 'which recorded replicate (default: the first that did not pass)', wholeNumber(0))
  .option('--system <name>', "a version of the agent (default: the run's)")
  .option('--user <name>', "a simulated user (default: the run's)")
  .option('--walk', 'have the agent answer the earlier turns too, because it keeps its own state')
  .option('--no-walk', 'restore the earlier turns, even where the record may not hold all the state')
  .addOption(
    new Option('--match <what>', 'what keeps a walked branch on the recorded path')
      .choices(['words', 'calls'])
      .default('words'),
  );

export default addLimitOptions(addConcurrencyOption(addGoalOptions(forkCommand))).action(
  answering(async (name: string, scenario: string, { turn, search, ...flags }: Flags) => {
    if (turn === undefined && !search) throw new InputError('Say where to fork with --turn N, or use --search.');
    const project = await loadProject(flags.project, { mayHaveNoScenarios: true });
    const run = openRun(name, project.root);
    const { signal, onWarning, onStart, onResult } = toRunOptions({});
    const options = { ...flags, signal, onWarning };
    if (turn === undefined) {
      const report = await searchFork(project, run, scenario, { ...options, onProbe: showProbe });
      const isSettled = !report.stoppedBecause && (report.finding === 'found' || report.finding === 'never_saved');
      const json = { ...report, events: new Verbatim(report.events) };
      return { json, text: renderSearch(report), exitCode: isSettled ? EXIT.done : EXIT.insufficient };
    }
    const report = await fork(project, run, scenario, { ...options, turn, onStart, onResult });
    const isWhole = report.branches.filter(({ passed }) => passed !== null).length === report.planned;
    return {
      json: report,
      text: renderFork(report),
      exitCode: isWhole && report.completion.of > 0 ? EXIT.done : EXIT.insufficient,
    };
  }),
);

function showProbe({ turn, saved }: Probe): void {
  note(paint('dim', `From turn ${turn}: ${countOf(saved)} passed`));
}
