import { sliceText, truncate } from '../redact/cut.ts';
import { Fault, type FaultOptions } from '../util/fault.ts';
import type { CallFailure, FailureKind } from './failure.ts';
import type { Server } from './server.ts';

interface FailureHistory {
  attempts: number;
  /** Once a model has answered, a rejection is more likely about one conversation than about the settings. */
  hasAnswered: boolean;
  isDown: boolean;
}

/** Keeps what went wrong, because the same failure counts differently when the model is the agent under test. */
export class ModelFault extends Fault {
  readonly kind: FailureKind;
  readonly status: number | undefined;

  constructor({ kind, status }: CallFailure, ...fault: ConstructorParameters<typeof Fault>) {
    super(...fault);
    this.kind = kind;
    this.status = status;
  }
}

const MAX_QUOTE_LENGTH = 400;
const RESUME = 'Then resume the run.';

const WORDING: Record<FailureKind, [what: string, advice?: string, halts?: FaultOptions['halts']]> = {
  unreachable: ['cannot be reached', 'Check that the server is running and that base_url is right.', 'unavailable'],
  quota: ['has no quota left', `Add credit, or wait until it is renewed. ${RESUME}`, 'unavailable'],
  over_limit: [
    "was sent more than the account's rate limit allows in one request",
    'Raise the limit, or lower max_tokens.',
  ],
  key: ['refused access', undefined, 'bad_input'],
  not_found: ['was not found', 'Check model, and base_url, which usually ends in /v1.', 'bad_input'],
  wrong_api: ['did not answer as a model API does', 'Check provider, and base_url, which usually ends in /v1.'],
  rejected: ['rejected the request'],
  overflow: ['cannot take a conversation this long', 'Give the model a larger context, or lower max_turns.'],
  filtered: ["was stopped by the provider's content filter"],
  timeout: ['timed out', 'Raise timeout_seconds, or lower max_tokens.'],
  too_large: ['sent too much', 'Set max_tokens.'],
  throttled: ['is too busy', 'Lower max_concurrency, or try later.'],
  server_error: ['failed'],
  declined: ['failed, and asked for no retry'],
  undecodable: ['sent a reply that cannot be decoded'],
  broken: ['broke off its reply'],
};

const PARAMETERS = {
  temperature: /temperature/i,
  top_p: /top_?p\b/i,
  seed: /\bseed\b/i,
  max_tokens: /max_?(?:completion_|output_?)?tokens/i,
};

/** A failure that will not be retried, in words that say what to do. It has no cause, which could hold a key. */
export function explainFailure(failure: CallFailure, server: Server, history: FailureHistory): Fault {
  const { kind } = failure;
  const { attempts, hasAnswered, isDown } = history;
  let [what, advice, halts] = WORDING[kind];
  if (kind === 'key') {
    advice = server.keyVariable
      ? `Check the key in ${server.keyVariable}.`
      : 'If it needs a key, name the variable that holds it in api_key_env.';
  }
  const parameter = kind === 'rejected' && refusedParameter(failure.message);
  if (parameter) [what, advice] = [`refused ${parameter}`, `Set "${parameter}: null" to leave it out.`];
  if (parameter || ((kind === 'rejected' || kind === 'wrong_api') && !hasAnswered)) halts = 'bad_input';
  const isAboutText = kind === 'overflow' || kind === 'filtered';
  if (isDown && !isAboutText) halts ??= 'unavailable';

  const afterAttempts = attempts > 1 ? ` after ${attempts} attempts` : '';
  const message = `${server.label} ${what}${afterAttempts} (${quoteServer(failure.message, server.secrets)}). ${advice ?? ''}`;
  const ending = isAboutText ? 'simulator_error' : 'infrastructure_error';
  const errorCode = failure.kind === 'quota' ? 'quota' : 'model_failed';
  return new ModelFault(failure, ending, message.trimEnd(), { halts, errorCode });
}

function refusedParameter(message: string): string | undefined {
  return Object.entries(PARAMETERS)
    .map(([name, pattern]) => ({ name, at: message.search(pattern) }))
    .filter(({ at }) => at >= 0)
    .sort((a, b) => a.at - b.at)[0]?.name;
}

/** One short line of what a server said. Secrets go before the cut, which could leave half of one. */
export function quoteServer(text: string, secrets: string[]): string {
  const whole = secrets.reduce((rest, secret) => rest.replaceAll(secret, '[redacted]'), text);
  const redacted = sliceText(whole, 0, 10 * MAX_QUOTE_LENGTH)
    // Providers echo a wrong key with its middle starred out.
    .replace(/\bsk-[\w*-]{8,}|\bAIza[\w-]{20,}|[\w-]+\*{4,}[\w-]*/g, '[redacted]')
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
  return truncate(redacted, MAX_QUOTE_LENGTH);
}
