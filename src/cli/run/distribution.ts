import { InvalidArgumentError, Option } from 'commander';
import { note } from '../../command/output.ts';
import type { RunExtension } from '../../command/run-extension.ts';
import type { Shard } from '../../store/manifest.ts';

const MAX_SHARDS = 10_000;

function parseShard(text: string): Shard {
  const [index = 0, count = 0] = /^\s*(\d+)\s*\/\s*(\d+)\s*$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count && count <= MAX_SHARDS) return { index, count };
  throw new InvalidArgumentError(
    `Give a shard's number, from 1, and the count of shards, up to ${MAX_SHARDS.toLocaleString('en')}, as in 1/4.`,
  );
}

export const distribution: RunExtension<{ shard?: Shard; queue?: string }> = {
  options: [
    new Option('--shard <i/n>', 'only one of n parts, to be joined by "runs merge"')
      .argParser(parseShard)
      .conflicts(['resume', 'saveBaseline']),
    // The URL is not parsed here, because commander would print a refused one with its password.
    new Option('--queue <url>', 'hand the conversations to workers, through this Redis or Valkey server').conflicts([
      'maxCalls',
      'maxCost',
    ]),
  ],
  wrap:
    (next, { shard, queue }) =>
    async (project, given) => {
      const options = { ...given, shard };
      if (queue === undefined) return next(project, options);
      const { withQueue } = await import('../../features/queue/run-on-queue.ts');
      return withQueue(queue, { ...options, onNotice: note }, (queued) => next(project, queued));
    },
};
