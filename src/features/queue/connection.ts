import type { Redis } from 'ioredis';
import { declareSecret } from '../../redact/secrets.ts';
import { InputError, messageOf } from '../../util/errors.ts';

const RETRY_MS = 500;
const RETRIES = 30;
const SILENCE_MS = 30_000;

/** A connection to the queue's server. */
export interface QueueConnection {
  bullmq: typeof import('bullmq');
  redis: Redis;
  /** The host and port, which is all of the URL that may be shown. */
  address: string;
}

/** Once made, the connection outlasts a short outage. After a longer one its commands fail. */
export async function connect(url: string): Promise<QueueConnection> {
  const address = addressOf(url);
  const [bullmq, { Redis }] = await importPeers();
  let wasReady = false;
  let failure: unknown;
  const redis = new Redis(url, {
    lazyConnect: true,
    commandTimeout: SILENCE_MS,
    maxRetriesPerRequest: RETRIES,
    retryStrategy: () => (wasReady ? RETRY_MS : null),
  });
  redis.on('error', (error) => (failure ??= error));
  try {
    await redis.connect();
    await redis.ping();
    if (failure) throw failure;
  } catch (error) {
    redis.disconnect();
    // Not kept as the cause, because the error of a refused login holds the password.
    throw new InputError(`The queue at ${address} cannot be used: ${reasonOf(failure ?? error)}`);
  }
  wasReady = true;
  return { bullmq, redis, address };
}

/** A refused connection to a name with several addresses has a code but no message. */
export function reasonOf(error: unknown): string {
  if (error instanceof Error && error.name === 'MaxRetriesPerRequestError') return 'it has stopped answering.';
  return messageOf(error) || String((error as NodeJS.ErrnoException).code);
}

function addressOf(url: string): string {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  const isEncoded = !/%(?![\da-f]{2})/i.test(url) && !parsed?.hash && /^(\/\d*)?$/.test(parsed?.pathname ?? '');
  if (!parsed?.host || !/^rediss?:$/.test(parsed.protocol) || !isEncoded) {
    throw new InputError(
      "The queue's URL must look like redis://user:password@host:6379/0, or rediss://… for TLS, with any / ? # or % in the password percent-encoded.",
    );
  }
  declareSecret(decodeURIComponent(parsed.password));
  declareSecret(parsed.searchParams.get('password') ?? undefined);
  return parsed.host;
}

async function importPeers(): Promise<[typeof import('bullmq'), { Redis: typeof Redis }]> {
  try {
    return await Promise.all([import('bullmq'), import('ioredis')]);
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== 'ERR_MODULE_NOT_FOUND') throw cause;
    throw new InputError('A queue needs two more packages. Run: npm install --save-dev bullmq@6 ioredis@5', { cause });
  }
}
