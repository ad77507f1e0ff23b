import { answering, type CommonFlags, command, wholeNumber } from '../../command/command.ts';
import { note } from '../../command/output.ts';
import { toRunOptions } from '../../command/run-options.ts';
import { loadProject } from '../../project/load.ts';
import { InputError } from '../../util/errors.ts';
import { counted } from '../../util/text.ts';
import { serveQueue } from './worker.ts';

interface Flags extends CommonFlags {
  queue: string;
  concurrency?: number;
  idle?: number;
  lease?: number;
}

export default command(
  'worker',
  'Run conversations for "run --queue" on another machine',
  'worker --queue redis://localhost:6379',
  'worker --queue "$QUEUE_URL" --concurrency 2 --idle 120',
)
  .requiredOption('--queue <url>', 'the Redis or Valkey server')
  .option('--concurrency <n>', "the most conversations at once (default: the project's, or 8)", wholeNumber(1, 10_000))
  .option('--idle <seconds>', 'exit after this long without a run to serve (default: never)', wholeNumber())
  .option('--lease <seconds>', 'how long it may be silent before others take over (default: 30)', wholeNumber())
  .action(
    answering(async (flags: Flags) => {
      const { concurrency, signal, onWarning } = toRunOptions(flags);
      const served = await serveQueue(await loadProject(flags.project), flags.queue, {
        concurrency,
        idleSeconds: flags.idle,
        leaseSeconds: flags.lease,
        signal,
        onWarning,
        onNotice: note,
      });
      const refusal = served.refused.at(-1);
      if (refusal && served.runs.length === 0) throw new InputError(`No run could be served. ${refusal.reason}`);
      const text = `Ran ${counted(served.conversations, 'conversation')} for ${counted(served.runs.length, 'run')}.`;
      return { json: served, text };
    }),
  );
