import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { STORE_FOLDER } from '../config/project-file.ts';
import { type ModelConfig, modelIdentity } from '../model/config.ts';
import type { Model } from '../model/model.ts';
import { digest } from '../util/digest.ts';
import { jsonIn } from '../util/exact-json.ts';
import { replaceFile } from '../util/files.ts';
import { isObject } from '../util/json.ts';
import { memo } from '../util/memo.ts';

/** Questions with known answers, put to a model in the same words as the real ones. */
export interface Probe<Case = unknown> {
  /** Completes "the probe for …". */
  role: string;
  /** The wording that is on trial. */
  prompt: unknown;
  /** As many of one answer as of the other, so that a model which always says the same fails. */
  cases: readonly Case[];
  /** Undefined when no reply could be read. */
  isRight(this: void, known: Case, model: Model, signal?: AbortSignal): Promise<boolean | undefined>;
}

export interface ProbeResult {
  role: string;
  right: number;
  of: number;
  /** The cases to which no reply could be read, if any. */
  unreadable?: number;
  passed: boolean;
}

const MAX_WRONG = 1;

/** One model's probes. A result is kept on this machine until the model, the wording or the cases change. */
export class Prober {
  readonly #config: ModelConfig;
  readonly #folder: string;
  /** By role. Undefined when the conversation that began the probe was stopped. */
  readonly #results = new Map<string, Promise<ProbeResult | undefined>>();
  readonly #mayReplay = new Map<string, boolean>();

  constructor(config: ModelConfig, root: string) {
    this.#config = config;
    this.#folder = join(root, STORE_FOLDER, 'probes');
  }

  /** Why the model's verdicts in this role do not count, if they do not. It is probed first if it has not been. */
  async whyDistrusted<Case>(probe: Probe<Case>, model: Model, signal?: AbortSignal): Promise<string | undefined> {
    if (this.#config.probe === false) return undefined;
    const result = await this.#recall(probe, model, signal);
    if (result.passed) return undefined;
    const { right, of, unreadable, role } = result;
    const advice = failedOnlyUnread(result)
      ? `${unreadable} of its replies could not be read. Check its server, and run again.`
      : 'Name a stronger model, or set probe: false.';
    return `${this.#config.model} got ${right} of ${of} known answers right in the probe for ${role}, so its verdicts do not count. ${advice}`;
  }

  /** False once the model is known to have failed, unless nothing but recordings may be used. It costs no call. */
  mayReplay<Case>(probe: Probe<Case>, { callsNothing }: { callsNothing: boolean }): boolean {
    if (callsNothing || this.#config.probe === false) return true;
    return memo(this.#mayReplay, probe.role, () => this.#read(probe)?.passed !== false);
  }

  async run<Case>(probe: Probe<Case>, model: Model, signal?: AbortSignal): Promise<ProbeResult> {
    const { role, cases, isRight } = probe;
    const asked = cases.map((known) => isRight(known, model, signal));
    // A call that is still under way when another fails has to be counted before the conversation ends.
    await Promise.allSettled(asked);
    const answers = await Promise.all(asked);
    const count = (wanted?: boolean): number => answers.filter((answer) => answer === wanted).length;
    const [right, of] = [count(true), cases.length];
    const result = { role, right, of, unreadable: count(undefined) || undefined, passed: of - right <= MAX_WRONG };
    if (!failedOnlyUnread(result)) replaceFile(this.#fileOf(probe), JSON.stringify(result));
    return result;
  }

  /** Conversations that wait for a probe share its failure, so that an outage is not waited out once for each. */
  async #recall<Case>(probe: Probe<Case>, model: Model, signal?: AbortSignal): Promise<ProbeResult> {
    for (let begun = this.#results.get(probe.role); begun; begun = this.#results.get(probe.role)) {
      const result = await begun;
      if (result) return result;
    }
    const stored = this.#read(probe);
    const result = stored ? Promise.resolve(stored) : this.run(probe, model, signal);
    const shared = result.catch((error: unknown) => {
      this.#results.delete(probe.role);
      if (!signal?.aborted) throw error;
      return undefined;
    });
    this.#results.set(probe.role, shared);
    return (await shared) ?? result;
  }

  #read<Case>(probe: Probe<Case>): ProbeResult | undefined {
    const file = this.#fileOf(probe);
    const stored = existsSync(file) ? jsonIn(readFileSync(file, 'utf8')) : undefined;
    return isObject(stored) && typeof stored.passed === 'boolean' ? (stored as unknown as ProbeResult) : undefined;
  }

  #fileOf<Case>({ role, prompt, cases }: Probe<Case>): string {
    const config = this.#config;
    return join(this.#folder, `${digest([modelIdentity(config), config.base_url, role, prompt, cases])}.json`);
  }
}

/** Such a failure may be the server's and not the model's, so it is not kept for later runs. */
function failedOnlyUnread({ passed, right, of, unreadable = 0 }: ProbeResult): boolean {
  return !passed && of - right - unreadable <= MAX_WRONG;
}
