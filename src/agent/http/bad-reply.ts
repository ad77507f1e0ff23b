import { quoteServer } from '../../model/explain.ts';
import type { HttpResponse } from '../../net/http.ts';
import { AgentError, type Outage, OutageError, outageIn } from '../../tools/infrastructure.ts';
import { Fault } from '../../util/fault.ts';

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
  readonly #remedy: string;
  readonly #needsSetting: boolean;

  /** With `needsSetting`, the other conversations would fare no better, so the run stops. */
  constructor(problem: string, response: HttpResponse, remedy: string, { needsSetting = false } = {}) {
    super(problem, response);
    this.#remedy = remedy;
    this.#needsSetting = needsSetting;
  }

  override toError(message: string): Error {
    const halts = this.#needsSetting ? 'bad_input' : undefined;
    return new Fault('infrastructure_error', `${message}\n${this.#remedy}`, { halts });
  }
}
