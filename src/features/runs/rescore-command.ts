import { answering, type CommonFlags, command, wholeNumber } from '../../command/command.ts';
import { warn } from '../../command/output.ts';
import { addCassetteOptions, type CassetteFlags, cassetteModeOf } from '../../command/run-options.ts';
import { openRun } from '../../store/runs.ts';
import { replyAbout } from '../summary/reply.ts';

export default addCassetteOptions(
  command('rescore', "Score a run's conversations by today's goals and checks, as a new run", 'runs rescore latest'),
)
  .argument('[run]', 'an id, a unique prefix of one, or latest', 'latest')
  .option('--concurrency <n>', 'the most conversations at once', wholeNumber(1, 10_000))
  .action(
    answering(async (name: string, flags: CommonFlags & CassetteFlags & { concurrency?: number }) => {
      const [{ loadProject }, { rescore }] = await Promise.all([
        import('../../project/load.ts'),
        import('../../run/rescore.ts'),
      ]);
      const project = await loadProject(flags.project);
      const options = { cassettes: cassetteModeOf(flags), concurrency: flags.concurrency, onWarning: warn };
      return replyAbout(await rescore(project, openRun(name, project.root), options));
    }),
  );
