import type { ConnectionOptions } from 'bullmq';
import type { Redis } from 'ioredis';
import type { JobProgress, RunAnnouncement, WorkerMessage } from './protocol.ts';

export const PREFIX = 'sparring';
const SESSIONS = `${PREFIX}:sessions`;
/** A coordinator that is silent for this long counts as dead. */
const CALL_SECONDS = 30;
/** How long replies that a dead coordinator never read wait for its run to be resumed. */
const INBOX_SECONDS = 24 * 60 * 60;
const NOTES_AT_ONCE = 500;

const TAKE = `
if redis.call('EXISTS', KEYS[1]) == 0 then return false end
redis.call('HSET', KEYS[2], ARGV[1], ARGV[2])
return redis.call('LRANGE', KEYS[3], 0, -1)`;

const POST = `
if redis.call('EXISTS', KEYS[1]) == 0 then return 0 end
if ARGV[2] ~= '' then
  if redis.call('HGET', KEYS[2], ARGV[1]) ~= ARGV[2] then return 0 end
  redis.call('RPUSH', KEYS[3], ARGV[3])
end
redis.call('XADD', KEYS[4], '*', 'note', ARGV[3])
redis.call('EXPIRE', KEYS[4], ${INBOX_SECONDS})
return 1`;

/**
 * A session's keys beside BullMQ's own: the call for workers, who holds which scenario, each scenario's progress, and
 * the coordinator's inbox. Only a scenario's latest holder is heard, so one that was given up for dead can spoil nothing.
 */
export class QueueState {
  readonly #redis: Redis;
  readonly #call: RunAnnouncement;
  readonly #inbox: string;

  constructor(redis: Redis, call: RunAnnouncement) {
    this.#redis = redis;
    this.#call = call;
    this.#inbox = `${PREFIX}:inbox:${call.run}`;
  }

  get queueOptions(): { prefix: string; connection: ConnectionOptions } {
    return { prefix: PREFIX, connection: this.#redis };
  }

  async open(): Promise<void> {
    await this.#redis.set(this.#key('call'), JSON.stringify(this.#call), 'EX', CALL_SECONDS);
    await this.#redis.rpush(SESSIONS, this.#call.session);
  }

  /** False if the call has lapsed, or the server has lost it. */
  async keepOpen(): Promise<boolean> {
    return (await this.#redis.expire(this.#key('call'), CALL_SECONDS)) === 1;
  }

  async isOpen(): Promise<boolean> {
    return (await this.#redis.exists(this.#key('call'))) === 1;
  }

  /** No note is accepted from now on. */
  async close(): Promise<void> {
    await this.#redis.del(this.#key('call'));
  }

  /** Says that a worker is there, for this long. */
  async listen(seconds: number): Promise<void> {
    await this.#redis.set(this.#key('listening'), '', 'EX', seconds);
  }

  async stopListening(): Promise<void> {
    await this.#redis.del(this.#key('listening'));
  }

  async hasListener(): Promise<boolean> {
    return (await this.#redis.exists(this.#key('listening'))) === 1;
  }

  /** Makes `token` the scenario's holder. Gives what earlier holders achieved, or nothing if the session is over. */
  async take(scenario: string, token: string): Promise<JobProgress[] | undefined> {
    const notes = (await this.#redis.eval(TAKE, 4, ...this.#keysFor(scenario), scenario, token)) as string[] | null;
    return notes?.map((note) => JSON.parse(note));
  }

  /** Progress needs its holder's token. False if the note was not accepted. */
  async post(note: WorkerMessage, token = ''): Promise<boolean> {
    const scenario = 'scenario' in note ? note.scenario : '';
    return (await this.#redis.eval(POST, 4, ...this.#keysFor(scenario), scenario, token, JSON.stringify(note))) === 1;
  }

  /** Hands over all notes, oldest first. Each is removed only once it has been handled. */
  async read(handle: (note: WorkerMessage) => void): Promise<void> {
    for (let count = NOTES_AT_ONCE; count === NOTES_AT_ONCE; ) {
      const entries = await this.#redis.xrange(this.#inbox, '-', '+', 'COUNT', NOTES_AT_ONCE);
      for (const [, [, note = '']] of entries) handle(JSON.parse(note));
      count = entries.length;
      if (count > 0) await this.#redis.xdel(this.#inbox, ...entries.map(([id]) => id));
    }
  }

  async forget(scenarios: readonly string[]): Promise<void> {
    if (scenarios.length === 0) return;
    await this.#redis.hdel(this.#key('holders'), ...scenarios);
    await this.#redis.unlink(...scenarios.map((scenario) => this.#key(`progress:${scenario}`)));
  }

  async removeInbox(): Promise<void> {
    await this.#redis.unlink(this.#inbox);
  }

  #keysFor(scenario: string): string[] {
    return [this.#key('call'), this.#key('holders'), this.#key(`progress:${scenario}`), this.#inbox];
  }

  #key(name: string): string {
    return `${PREFIX}:${this.#call.session}:${name}`;
  }
}

/** The open calls, oldest first. What a dead coordinator left behind is removed on the way. */
export async function openAnnouncements(redis: Redis): Promise<RunAnnouncement[]> {
  const calls: RunAnnouncement[] = [];
  for (const session of await redis.lrange(SESSIONS, 0, -1)) {
    const call = await redis.get(`${PREFIX}:${session}:call`);
    if (call === null) await removeAbandonedRuns(redis, session);
    else calls.push(JSON.parse(call));
  }
  return calls;
}

/** Everyone who leaves a closed session does this, because BullMQ writes keys until its last worker is gone. */
export async function removeAbandonedRuns(redis: Redis, session: string): Promise<void> {
  for await (const keys of redis.scanStream({ match: `${PREFIX}:${session}:*`, count: 1000 })) {
    if (keys.length > 0) await redis.unlink(...keys);
  }
  await redis.lrem(SESSIONS, 0, session);
}
