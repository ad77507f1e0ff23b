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
  isRight(this: void, known: Case, model: Model, signal?: AbortSignal): Promise<boolean>;
}

export interface ProbeResult {
  role: string;
  right: number;
  of: number;
  passed: boolean;
}

const MAX_WRONG = 1;

/** One model's probes. A result is kept on this machine until the model, the wording or the cases change. */
export class Prober {
  readonly #config: ModelConfig;
  readonly #folder: string;
  readonly #results = new Map<string, Promise<ProbeResult>>();
  readonly #mayReplay = new Map<string, boolean>();

  constructor(config: ModelConfig, root: string) {
    this.#config = config;
    this.#folder = join(root, STORE_FOLDER, 'probes');
  }

  /** Why the model's verdicts in this role do not count, if they do not. It is probed first if it has not been. */
  async whyDistrusted<Case>(probe: Probe<Case>, model: Model, signal?: AbortSignal): Promise<string | undefined> {
    if (this.#config.probe === false) return undefined;
    const { passed, right, of, role } = await this.#recall(probe, model, signal);
    if (passed) return undefined;
    return `${this.#config.model} got ${right} of ${of} known answers right in the probe for ${role}, so its verdicts do not count. Name a stronger model, or set probe: false.`;
  }

  /** False once the model is known to have failed, unless nothing but recordings may be used. It costs no call. */
  mayReplay<Case>(probe: Probe<Case>, { callsNothing }: { callsNothing: boolean }): boolean {
    if (callsNothing || this.#config.probe === false) return true;
    return memo(this.#mayReplay, probe.role, () => this.#read(probe)?.passed !== false);
  }

  async run<Case>(probe: Probe<Case>, model: Model, signal?: AbortSignal): Promise<ProbeResult> {
    const { role, cases, isRight } = probe;
    const answers = cases.map((known) => isRight(known, model, signal));
    // A call that is still under way when another fails has to be counted before the conversation ends.
    await Promise.allSettled(answers);
    const right = (await Promise.all(answers)).filter(Boolean).length;
    const result = { role, right, of: cases.length, passed: cases.length - right <= MAX_WRONG };
    replaceFile(this.#fileOf(probe), JSON.stringify(result));
    return result;
  }

  async #recall<Case>(probe: Probe<Case>, model: Model, signal?: AbortSignal): Promise<ProbeResult> {
    // The conversation that began a probe may be stopped, and then the next one begins it again.
    for (let begun = this.#results.get(probe.role); begun; begun = this.#results.get(probe.role)) {
      const result = await begun.catch(() => undefined);
      if (result) return result;
    }
    const stored = this.#read(probe);
    const result = stored ? Promise.resolve(stored) : this.run(probe, model, signal);
    const kept = result.catch((error: unknown) => {
      this.#results.delete(probe.role);
      throw error;
    });
    this.#results.set(probe.role, kept);
    return kept;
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
