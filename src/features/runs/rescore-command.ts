import { answering, command } from '../../command/command.ts';
import { warn } from '../../command/output.ts';
import {
  addCassetteOptions,
  addConcurrencyOption,
  addLimitOptions,
  type RunningFlags,
  toCassetteMode,
} from '../../command/run-options.ts';
import { loadProject } from '../../project/load.ts';
import { rescore } from '../../run/rescore.ts';
import { openRun } from '../../store/runs.ts';
import { replyAbout } from '../summary/index.ts';

const rescoreCommand = command(
  'rescore',
  "Score a run's conversations by today's goals and checks, as a new run",
  'runs rescore latest',
).argument('[run]', 'an id, a unique prefix of one, or latest', 'latest');

export default addLimitOptions(addConcurrencyOption(addCassetteOptions(rescoreCommand))).action(
  answering(async (name: string, flags: RunningFlags) => {
    const project = await loadProject(flags.project);
    const options = { ...flags, cassettes: toCassetteMode(flags), onWarning: warn };
    return replyAbout(await rescore(project, openRun(name, project.root), options));
  }),
);
