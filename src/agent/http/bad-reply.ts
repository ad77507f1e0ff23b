import { quoteServer } from '../../model/explain.ts';
import type { HttpResponse } from '../../net/http.ts';
import { AgentError, type Outage, OutageError, outageIn } from '../../tools/infrastructure.ts';
import { type ErrorCode, Fault } from '../../util/fault.ts';
import type { ProtocolName } from '../../wire/formats.ts';
import type { ReplyConfig } from './config.ts';

export const ADVICE_BY_STATUS: Record<number, string> = {
  400: 'Check system.http.body.',
  401: 'Check system.http.headers.',
  403: 'Check system.http.headers.',
  404: 'Check system.http.url.',
  405: 'Check system.http.url and method.',
  415: 'Check the Content-Type in system.http.headers.',
  422: 'Check system.http.body.',
};

/** With none of these, the fault is the agent's. */
interface Diagnosis {
  /** The settings may be the cause, and this says which to check. */
  advice?: string;
  /** A service beneath the agent failed. */
  outage?: Outage;
  /** The response could be read only by guessing, so its conversation gets no verdict. This says what would help. */
  remedy?: string;
  /** With `remedy`: the other conversations would fare no better whatever is said in them, so the run stops. */
  needsSetting?: boolean;
  errorCode?: ErrorCode;
  /** The ways to read the response, of which the settings must choose one. */
  readings?: Reading[];
}

/** A response that is no answer. */
export class BadReply extends Error {
  readonly response: HttpResponse;
  readonly diagnosis: Diagnosis;

  constructor(problem: string, response: HttpResponse, diagnosis: Diagnosis = {}) {
    super(problem);
    this.response = response;
    this.diagnosis = diagnosis;
  }

  describe(agent: string, secrets: string[] = []): string {
    const body = quoteServer(this.response.text, secrets);
    return `${agent} ${this.message}. ${body ? `It sent: ${body}` : 'It sent no body.'}`;
  }

  /** What ends the conversation, and so whose failure it is. */
  toError(message: string, remedy = this.diagnosis.remedy): Error {
    const { outage, needsSetting, errorCode } = this.diagnosis;
    if (!remedy) return outage ? new OutageError(outage, message) : new AgentError(message);
    return new Fault('infrastructure_error', `${message}\n${remedy}`, {
      halts: needsSetting ? 'bad_input' : undefined,
      errorCode,
    });
  }
}

/** For a response that reports a failure. An error within a stream may be its provider's, whatever its status. */
export function failedReply(problem: string, response: HttpResponse, isStreamed = false): BadReply {
  const { status, headers, text: body } = response;
  const outage = outageIn({ status, headers, body }, { isOwn500: !isStreamed });
  return new BadReply(problem, response, { outage, advice: ADVICE_BY_STATUS[status] });
}

/** One way to read a response: the settings, and the answer that they give. */
export interface Reading {
  settings: ReplyConfig;
  text: string;
}

export const MAX_READINGS_SHOWN = 6;

/** One answer's wording may be the cause, so it costs its own conversation and never stops the run. */
export function ambiguousReply(problem: string, response: HttpResponse, readings: Reading[]): BadReply {
  return new BadReply(problem, response, { remedy: adviseReadings(readings), readings });
}

/** Quotes no text, which may hold a secret. The message around it quotes the body with secrets removed. */
export function adviseReadings(readings: readonly Reading[]): string {
  if (readings.length === 0) return 'Say where the answer is in system.http.reply.';
  const options = readings.slice(0, MAX_READINGS_SHOWN).map(({ settings }) => spellSettings(settings).join('\n  '));
  const which = options.length > 1 ? 'one of these' : 'this';
  return `Say which text is the answer, by adding ${which} to system.http:\n  ${options.join('\nor\n  ')}`;
}

/** A line of YAML for each setting, which is valid between braces too. */
export function spellSettings(settings: ReplyConfig): string[] {
  const isPlain = (value: string): boolean => /^(?!(?:true|false|null)$)[a-z][\w.-]*$/i.test(value);
  return Object.entries(settings).flatMap(([key, value]) =>
    value === undefined ? [] : `${key}: ${isPlain(String(value)) ? value : JSON.stringify(value)}`,
  );
}

export function wrongFormat(response: HttpResponse & { format?: ProtocolName }, expected: ProtocolName): BadReply {
  const { format = expected } = response;
  const diagnosis =
    format === expected
      ? { advice: 'Correct system.http.format, or remove it.' }
      : { remedy: `Write format: ${format} in system.http.`, needsSetting: true };
  return new BadReply(`sent no answer in the format ${expected}`, response, diagnosis);
}
