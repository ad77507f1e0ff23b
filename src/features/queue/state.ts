import type { ConnectionOptions } from 'bullmq';
import type { Redis } from 'ioredis';
import type { Amount } from '../../run/budget/guard.ts';
import { Fault } from '../../util/fault.ts';
import type { JobProgress, RunAnnouncement, WorkerMessage } from './protocol.ts';

export const PREFIX = 'sparring';
const SESSIONS = `${PREFIX}:sessions`;
/** A coordinator that is silent for this long counts as dead. */
const ANNOUNCEMENT_SECONDS = 30;
/** How long replies that a dead coordinator never read wait for its run to be resumed. */
const INBOX_SECONDS = 24 * 60 * 60;
const MESSAGES_AT_ONCE = 500;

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
redis.call('XADD', KEYS[4], '*', 'message', ARGV[3])
redis.call('EXPIRE', KEYS[4], ${INBOX_SECONDS})
return 1`;

const SPEND = `
if redis.call('EXISTS', KEYS[1]) == 0 then return false end
return { redis.call('HINCRBYFLOAT', KEYS[2], 'calls', ARGV[1]), redis.call('HINCRBYFLOAT', KEYS[2], 'money', ARGV[2]) }`;

/**
 * A session's keys beside BullMQ's own: its announcement, its spending, which worker has which scenario, each scenario's
 * progress, and the coordinator's inbox. Only the latest worker to take a scenario can post its progress, so one that
 * was presumed dead can do no harm.
 */
export class QueueState {
  readonly #redis: Redis;
  readonly #announcement: RunAnnouncement;
  readonly #inbox: string;

  constructor(redis: Redis, announcement: RunAnnouncement) {
    this.#redis = redis;
    this.#announcement = announcement;
    this.#inbox = `${PREFIX}:inbox:${announcement.run}`;
  }

  get queueOptions(): { prefix: string; connection: ConnectionOptions } {
    return { prefix: PREFIX, connection: this.#redis };
  }

  async open(): Promise<void> {
    await this.#redis.set(this.#key('call'), JSON.stringify(this.#announcement), 'EX', ANNOUNCEMENT_SECONDS);
    await this.#redis.rpush(SESSIONS, this.#announcement.session);
  }

  /** False if the announcement has lapsed, or the server has lost it. */
  async keepOpen(): Promise<boolean> {
    return (await this.#redis.expire(this.#key('call'), ANNOUNCEMENT_SECONDS)) === 1;
  }

  async isOpen(): Promise<boolean> {
    return (await this.#redis.exists(this.#key('call'))) === 1;
  }

  /** No message is accepted from now on. */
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

  /** Makes `token` the scenario's owner. Gives the progress of earlier owners, or nothing if the session is over. */
  async take(scenario: string, token: string): Promise<JobProgress[] | undefined> {
    const messages = (await this.#redis.eval(TAKE, 4, ...this.#keysFor(scenario), scenario, token)) as string[] | null;
    return messages?.map((message) => JSON.parse(message));
  }

  /** Progress needs its owner's token. False if the message was not accepted. */
  async post(message: WorkerMessage, token = ''): Promise<boolean> {
    const scenario = 'scenario' in message ? message.scenario : '';
    return (
      (await this.#redis.eval(POST, 4, ...this.#keysFor(scenario), scenario, token, JSON.stringify(message))) === 1
    );
  }

  /** Adds to what the budget has spent, and gives the total. Once the session is closed, nothing more may be spent. */
  async spend({ calls, money }: Amount): Promise<Amount> {
    const total = await this.#redis.eval(SPEND, 2, this.#key('call'), this.#key('spent'), calls, money);
    if (!Array.isArray(total)) throw new Fault('infrastructure_error', 'The run is no longer on the queue.');
    return { calls: Number(total[0]), money: Number(total[1]) };
  }

  /** Hands over all messages, oldest first. Each is removed only once it has been handled. */
  async read(handle: (message: WorkerMessage) => void): Promise<void> {
    for (let count = MESSAGES_AT_ONCE; count === MESSAGES_AT_ONCE; ) {
      const entries = await this.#redis.xrange(this.#inbox, '-', '+', 'COUNT', MESSAGES_AT_ONCE);
      for (const [, [, message = '']] of entries) handle(JSON.parse(message));
      count = entries.length;
      if (count > 0) await this.#redis.xdel(this.#inbox, ...entries.map(([id]) => id));
    }
  }

  async forget(scenarios: readonly string[]): Promise<void> {
    if (scenarios.length === 0) return;
    await this.#redis.hdel(this.#key('owners'), ...scenarios);
    await this.#redis.unlink(...scenarios.map((scenario) => this.#key(`progress:${scenario}`)));
  }

  async removeInbox(): Promise<void> {
    await this.#redis.unlink(this.#inbox);
  }

  #keysFor(scenario: string): string[] {
    return [this.#key('call'), this.#key('owners'), this.#key(`progress:${scenario}`), this.#inbox];
  }

  /** The announcement's key is `call` in every release, so that releases see each other's sessions. */
  #key(name: string): string {
    return `${PREFIX}:${this.#announcement.session}:${name}`;
  }
}

/** The open announcements, oldest first. What a dead coordinator left behind is removed on the way. */
export async function openAnnouncements(redis: Redis): Promise<RunAnnouncement[]> {
  const announcements: RunAnnouncement[] = [];
  for (const session of await redis.lrange(SESSIONS, 0, -1)) {
    const announcement = await redis.get(`${PREFIX}:${session}:call`);
    if (announcement === null) await removeSession(redis, session);
    else announcements.push(JSON.parse(announcement));
  }
  return announcements;
}

/** Everyone who leaves a closed session does this, because BullMQ writes keys until its last worker is gone. */
export async function removeSession(redis: Redis, session: string): Promise<void> {
  for await (const keys of redis.scanStream({ match: `${PREFIX}:${session}:*`, count: 1000 })) {
    if (keys.length > 0) await redis.unlink(...keys);
  }
  await redis.lrem(SESSIONS, 0, session);
}
