import { quoteServer } from '../../model/explain.ts';
import type { HttpResponse } from '../../net/http.ts';
import { AgentError, type Outage, OutageError, outageIn } from '../../tools/infrastructure.ts';
import { Fault } from '../../util/fault.ts';
import type { ProtocolName } from '../../wire/formats.ts';
import type { ReplyConfig } from './config.ts';

/** A response that is no answer. */
export class BadReply extends Error {
  readonly response: HttpResponse;
  /** Set when it may point at the settings, and not at a fault in the agent. */
  readonly advice: string | undefined;

  constructor(problem: string, response: HttpResponse, advice?: string) {
    super(problem);
    this.response = response;
    this.advice = advice;
  }

  describe(agent: string, secrets: string[] = []): string {
    const body = quoteServer(this.response.text, secrets);
    return `${agent} ${this.message}. ${body ? `It sent: ${body}` : 'It sent no body.'}`;
  }

  /** What ends the conversation, and so whose failure it is. */
  toError(message: string): Error {
    return new AgentError(message);
  }
}

/** A response that reports a failure, by its status or in its body. */
export class FailedReply extends BadReply {
  /** Set when the failure is that of a service beneath the agent. */
  readonly outage: Outage | undefined;

  constructor(problem: string, response: HttpResponse, { advice, isStreamed = false }: FailureOptions = {}) {
    super(problem, response, advice);
    const { status, headers, text: body } = response;
    this.outage = outageIn({ status, headers, body }, { isOwn500: !isStreamed });
  }

  override toError(message: string): Error {
    return this.outage ? new OutageError(this.outage, message) : super.toError(message);
  }
}

interface FailureOptions {
  advice?: string;
  isStreamed?: boolean;
}

/** A response that could be read only by guessing, so that its conversation gets no verdict. */
export class UnclearReply extends BadReply {
  readonly remedy: string;
  readonly #needsSetting: boolean;

  /** With `needsSetting`, the other conversations would fare no better, so the run stops. */
  constructor(problem: string, response: HttpResponse, remedy: string, { needsSetting = false } = {}) {
    super(problem, response);
    this.remedy = remedy;
    this.#needsSetting = needsSetting;
  }

  override toError(message: string): Error {
    const halts = this.#needsSetting ? 'bad_input' : undefined;
    return new Fault('infrastructure_error', `${message}\n${this.remedy}`, { halts });
  }
}

/** One way to read a response: the settings, and the answer that they give. */
export interface Reading {
  settings: ReplyConfig;
  text: string;
}

const MAX_READINGS_SHOWN = 6;

/** A response that can be read in several ways, of which the settings must choose one. */
export class AmbiguousReply extends UnclearReply {
  readonly readings: Reading[];

  constructor(problem: string, response: HttpResponse, readings: Reading[]) {
    super(problem, response, adviseReadings(readings), { needsSetting: true });
    this.readings = readings;
  }
}

/** Quotes no text, which may hold a secret. The message around it quotes the body with secrets removed. */
export function adviseReadings(readings: readonly Reading[]): string {
  if (readings.length === 0) return 'Say where the answer is in system.http.reply.';
  const options = readings.slice(0, MAX_READINGS_SHOWN).map(({ settings }) => `  ${spellSettings(settings)}`);
  return [
    `Say which text is the answer, by adding ${options.length > 1 ? 'one of these' : 'this'} to system.http:`,
    ...options,
  ].join('\n');
}

/** As YAML that is valid between braces too. */
export function spellSettings(settings: ReplyConfig): string {
  const spell = (value: string): string => (/^[a-z][\w.-]*$/i.test(value) ? value : JSON.stringify(value));
  return Object.entries(settings)
    .flatMap(([key, value]) => (value === undefined ? [] : `${key}: ${spell(String(value))}`))
    .join(', ');
}

/** `named` is the protocol that the response itself names, if any. */
export function wrongFormat(response: HttpResponse, format: ProtocolName, named?: ProtocolName): BadReply {
  const problem = `sent no answer in the format ${format}`;
  if (!named || named === format) return new BadReply(problem, response, 'Correct system.http.format, or remove it.');
  return new UnclearReply(problem, response, `Write format: ${named} in system.http.`, { needsSetting: true });
}
