import { isDeepStrictEqual } from 'node:util';
import { NOT_FINISHED } from '../record/no-result.ts';
import { isDenial } from '../record/tool-failure.ts';
import type { Usage } from '../record/usage.ts';
import { Fault } from '../util/fault.ts';
import { asList, type Fields } from '../wire/fields.ts';
import { findResult } from '../wire/find-result.ts';
import { type CallItem, type Item, type LoggedOutcome, type ModelExchange, toolNameIn } from '../wire/items.ts';
import type { TraceSpan } from '../wire/span.ts';
import type { AdapterHost } from './adapter.ts';
import { type AnswerObject, parsePartialAnswer, toFields } from './answer.ts';
import { CallList } from './http/tool-calls.ts';
import type { ObserverContext } from './observer.ts';
import { doubtAboutSameCall } from './same-call.ts';

/** Pydantic AI has a model give a structured answer by calling this, and runs nothing. */
export const OUTPUT_TOOL = /^final_result(?:_|$)/;

const UNFINISHED: LoggedOutcome = { value: { ...NOT_FINISHED }, failed: true };

interface Seen {
  call: CallItem;
  outcome?: LoggedOutcome;
  /** It had no result when its turn ended, as when it waits for the user's approval. */
  isCarried?: boolean;
  /** The tool's own span gave the outcome. */
  hasSpan?: boolean;
}

/** A call that the agent reported, or made through Sparring. */
interface Known {
  name: unknown;
  args: unknown;
  id?: string;
  readOnly?: boolean;
  report?: unknown;
}

/** The tool calls of one conversation, as its model's traffic or its spans show them. */
export class ObservedCalls {
  /** For the inner adapter, so that a call which is also reported, or made over MCP, is recorded once. */
  readonly host: AdapterHost;
  readonly #readOnlyTools: readonly string[];
  #seen: Seen[] = [];
  #made: Known[] = [];
  #readPartial: (() => unknown) | undefined;
  /** Why the calls cannot be known. */
  #fault: Fault | undefined;
  /** Something came after the conversation was over. */
  #hasGoneOn = false;

  constructor(host: AdapterHost, { readOnlyTools }: ObserverContext) {
    this.#readOnlyTools = readOnlyTools;
    this.host = {
      ...host,
      setPartialAnswer: (read) => {
        this.#readPartial = read;
      },
      callTool: (name, args, ...rest) => {
        this.#made.push({ name, args });
        return host.callTool(name, args, ...rest);
      },
    };
  }

  /** A model asks for a call in one response, and is told its result in a later request. */
  addExchange({ input, output }: ModelExchange): void {
    this.#settleFrom(
      input,
      input.findLastIndex(({ kind }) => kind === 'user' || kind === 'agent'),
    );
    for (const call of output) if (call.kind === 'call' && !OUTPUT_TOOL.test(call.name)) this.#seen.push({ call });
    this.#settleFrom(output, -1);
  }

  /** For an exchange that began between turns. A write in it has no turn, and checks go by turns. */
  addLateExchange(exchange: ModelExchange): void {
    const settledBefore = new Map(this.#seen.map((seen) => [seen, seen.outcome]));
    this.addExchange(exchange);
    const isLate = (seen: Seen): boolean => !settledBefore.has(seen) || settledBefore.get(seen) !== seen.outcome;
    const write = this.#seen.find((seen) => isLate(seen) && !this.#readOnlyTools.includes(seen.call.name));
    if (!write) return;
    this.#fault ??= new Fault('infrastructure_error', lateWrite(write.call.name), { errorCode: 'late_acts' });
  }

  /** Once the conversation is over, a write takes its verdict. The call is recorded when it has an outcome, or `isLast`. */
  reportLateWrites(isLast = false): void {
    this.#hasGoneOn ||= !isLast;
    if (!this.#hasGoneOn) return;
    this.#seen = this.#seen.filter(({ call, outcome = isLast ? UNFINISHED : undefined }) => {
      if (this.#readOnlyTools.includes(call.name)) return false;
      this.host.withdraw(lateWrite(call.name), outcome && [toReport(call, outcome)]);
      return !outcome;
    });
  }

  addSpan(tool: NonNullable<TraceSpan['tool']>, lacksArgs = false): void {
    const { id, name, args, outcome = { value: null, failed: false } } = tool;
    const open = this.#seen.filter(({ call, hasSpan }) => !hasSpan && call.name === name);
    const asked = open.find(({ call }) =>
      id && call.id ? call.id === id : lacksArgs || isDeepStrictEqual(call.args, args),
    );
    if (!asked && lacksArgs) {
      const message = `The span of ${name} does not hold its arguments. Turn on the recording of content in the agent's instrumentation.`;
      this.#fault ??= new Fault('infrastructure_error', message);
    }
    if (asked) Object.assign(asked, { outcome, hasSpan: true });
    else if (!OUTPUT_TOOL.test(name))
      this.#seen.push({ call: { kind: 'call', id, name, args }, outcome, hasSpan: true });
  }

  /** The answer with the calls that have an outcome. The others wait for a later turn. */
  addTo(answer: unknown, usage?: Usage): AnswerObject {
    if (this.#fault) throw this.#fault;
    const fields = toFields(answer);
    this.#readPartial = undefined;
    // The engine validates every answer.
    return {
      ...fields,
      text: fields.text,
      toolCalls: this.#take(fields.toolCalls),
      usage: usage ?? fields.usage,
    } as AnswerObject;
  }

  /** What a turn that failed had said and called. */
  partialAnswer(): Fields {
    const fields = toFields(this.#readPartial?.());
    for (const seen of this.#seen) if (!seen.isCarried) seen.outcome ??= UNFINISHED;
    return { ...fields, toolCalls: this.#take(fields.toolCalls) };
  }

  /** At the end of the conversation. A write that may or may not have been made allows no verdict. */
  checkSettled(): void {
    if (this.#fault) throw this.#fault;
    const name = this.#seen.find(({ call }) => !this.#readOnlyTools.includes(call.name))?.call.name;
    if (name === undefined) return;
    const message = `The agent's model asked for ${name}, and was never told a result, so it is not known whether that ran. If it changes nothing, list it in system.read_only. Otherwise have the agent report it, or trace its tools.`;
    throw new Fault('infrastructure_error', message);
  }

  /** A result that comes after `lastSpoken` is new in this request. One before it is history. */
  #settleFrom(items: readonly Item[], lastSpoken: number): void {
    for (const seen of this.#seen) {
      if (seen.outcome && (seen.outcome.failed || seen.outcome.value !== null || !seen.hasSpan)) continue;
      const at = findResult(seen.call, items);
      const result = items[at];
      if (result?.kind !== 'result') continue;
      seen.outcome = result;
      if (seen.isCarried && at < lastSpoken && !isDenial(result.value)) {
        const message = `The result of ${seen.call.name} came to light only in a later turn, so it is not known when that ran. Have the agent report it, or trace its tools.`;
        this.#fault ??= new Fault('infrastructure_error', message);
      }
    }
  }

  #take(given: unknown): unknown[] {
    const reported = asList(given).map((report): Known => {
      const [read] = parsePartialAnswer({ toolCalls: [report] }).toolCalls;
      return { report, name: toolNameIn(report), id: read?.id, args: read?.args, readOnly: read?.read_only };
    });
    const known = [...reported, ...this.#made.splice(0)];
    const claim = ({ call }: Seen, matches: (other: Known) => boolean = () => true): Known | undefined => {
      // MCP clients may put the server's name before a tool's.
      const index = known.findIndex(
        (other) => (call.name === other.name || call.name.endsWith(`__${other.name}`)) && matches(other),
      );
      return index < 0 ? undefined : known.splice(index, 1)[0];
    };
    const exact = this.#seen.map((seen) => claim(seen, ({ args }) => isDeepStrictEqual(args, seen.call.args)));
    const alike = this.#seen.map(
      (seen, index) => exact[index] ?? claim(seen, (other) => !this.#doubtAbout(seen, other)),
    );
    const calls: unknown[] = [];
    this.#seen = this.#seen.filter((seen, index) => {
      const duplicate = alike[index] ?? claim(seen);
      const doubt = duplicate && !seen.outcome?.failed && this.#doubtAbout(seen, duplicate);
      if (doubt) this.#fault ??= new Fault('infrastructure_error', doubt);
      const { call, outcome } = seen;
      if (duplicate) calls.push(...(duplicate.report ? [duplicate.report] : []));
      else if (outcome || this.#readOnlyTools.includes(call.name))
        calls.push({ ...toReport(call, outcome), as_told: !seen.hasSpan && typeof outcome?.value === 'string' });
      else seen.isCarried = true;
      return !duplicate && !outcome && seen.isCarried;
    });
    return [...calls, ...known.flatMap(({ report }) => report ?? [])];
  }

  #doubtAbout({ call }: Seen, { id, name, args, readOnly }: Known): string | undefined {
    const isLookup = readOnly || this.#readOnlyTools.some((tool) => tool === name || tool === call.name);
    return isLookup || (id && id === call.id) ? undefined : doubtAboutSameCall(call.name, call.args, args);
  }
}

function lateWrite(tool: string): string {
  return `The agent went on with ${tool} after it had answered, so that call belongs to no turn. Have it answer after its tools. If the tool changes nothing, list it in system.read_only.`;
}

function toReport(
  call: CallItem,
  { value, failed }: LoggedOutcome = { value: null, failed: false },
): Fields | undefined {
  return new CallList().addItems([call, { kind: 'result', id: call.id, name: call.name, value, failed }]).all()[0];
}
