import { resultText } from '../../record/messages.ts';
import { type ConversationRecord, isAgentCall, type RecordEvent, type ToolEvent } from '../../record/record.ts';
import type { Outcome } from '../../record/verdict.ts';
import { conversationKey, passedOf, type Result } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { digestText } from '../../util/digest.ts';
import { memo } from '../../util/memo.ts';
import { explainVerdict } from '../metrics/index.ts';

type Attributes = Record<string, string | number | string[] | undefined>;

interface Step {
  event: RecordEvent;
  callId: string;
  /** In milliseconds since the run began. */
  start: number;
  end: number;
}

interface Span {
  key: string;
  parent?: string;
  name: string;
  steps: readonly Step[];
  attributes: Attributes;
  error?: string;
  evaluations?: Attributes[];
}

const INTERNAL = 1;
const STATUS_ERROR = 2;
const SCORES: Partial<Record<Outcome, number>> = { pass: 1, fail: 0 };

/**
 * A trace for each conversation, as the JSON body of an OTLP request, under OpenTelemetry's GenAI conventions. The same
 * run always gives the same ids.
 */
export function* exportTraces(run: StoredRun): Generator<object> {
  const { created, system } = run.manifest;
  const resource = toKeyValues({
    'telemetry.sdk.name': 'sparring',
    'service.name': system.name,
    'sparring.run.id': run.id,
  });
  const timeAt = (ms: number): string =>
    String(BigInt(Date.parse(created)) * 1_000_000n + BigInt(Math.round(ms * 1e6)));
  for (const result of run.results()) {
    const id = `${run.id}/${conversationKey(result)}`;
    const idOf = (key: string): string => digestText(`${id}/${key}`);
    const spans = spansOf(run, result).map(({ key, parent, name, steps, attributes, error, evaluations = [] }) => {
      const start = timeAt(steps.reduce((least, step) => Math.min(least, step.start), steps[0]?.start ?? 0));
      const end = timeAt(steps.reduce((most, step) => Math.max(most, step.end), 0));
      return {
        traceId: digestText(id) + idOf('trace'),
        spanId: idOf(key),
        parentSpanId: parent && idOf(parent),
        name,
        kind: INTERNAL,
        startTimeUnixNano: start,
        endTimeUnixNano: end,
        attributes: toKeyValues({ 'gen_ai.conversation.id': id, 'session.id': id, ...attributes }),
        events: evaluations.map((each) => ({
          name: 'gen_ai.evaluation.result',
          timeUnixNano: end,
          attributes: toKeyValues(each),
        })),
        status: error === undefined ? {} : { code: STATUS_ERROR, message: error.toWellFormed() },
      };
    });
    yield {
      resourceSpans: [{ resource: { attributes: resource }, scopeSpans: [{ scope: { name: 'sparring' }, spans }] }],
    };
  }
}

function spansOf(run: StoredRun, result: Result): Span[] {
  const record = run.publishable(result);
  const { name } = run.manifest.system;
  const steps = toSteps(record);
  const turns = new Map<number, Step[]>();
  for (const step of steps) memo(turns, step.event.turn, () => []).push(step);
  const agent = { 'gen_ai.operation.name': 'invoke_agent', 'gen_ai.agent.name': name };
  const passed = passedOf(result);
  const tags = run.publishableScenario(result.scenario)?.tags;
  const whole: Span = {
    key: 'conversation',
    name: `conversation ${result.scenario}`,
    steps,
    attributes: {
      ...agent,
      ...messageAttributes(steps),
      'gen_ai.system_instructions':
        record.system_prompt && JSON.stringify([{ type: 'text', content: record.system_prompt }]),
      'test.case.name': result.scenario,
      'test.case.result.status': passed === null ? undefined : passed ? 'pass' : 'fail',
      'sparring.verdict': passed === null ? 'unscored' : passed ? 'pass' : 'fail',
      'sparring.replicate': result.replicate,
      'sparring.ending': result.ending,
      'sparring.tags': tags?.length ? tags : undefined,
    },
    error: result.error,
    evaluations: evaluationsOf(result),
  };
  const below = [...turns].flatMap(([turn, own]): Span[] => {
    const key = `turn ${turn}`;
    const attributes = { ...agent, ...messageAttributes(own), 'sparring.turn': turn };
    const calls = own.flatMap((step) => (isAgentCall(step.event) ? toolSpan(step, step.event, key) : []));
    return [{ key, parent: whole.key, name: `invoke_agent ${name}`, steps: own, attributes }, ...calls];
  });
  return [whole, ...below];
}

/** An event that was not timed takes a millisecond after the one before it. */
function toSteps({ events }: ConversationRecord): Step[] {
  let now = 0;
  return events
    .filter((event) => event.type === 'user' || event.type === 'agent' || isAgentCall(event))
    .map((event, index) => {
      const [start, end] = event.span_ms ?? [now, now + 1];
      now = Math.max(now, end);
      return { event, callId: `call_${index}`, start, end };
    });
}

function toolSpan(step: Step, call: ToolEvent, parent: string): Span {
  const attributes = {
    'gen_ai.operation.name': 'execute_tool',
    'gen_ai.tool.name': call.name,
    'gen_ai.tool.call.id': step.callId,
    'gen_ai.tool.call.arguments': JSON.stringify(call.args),
    'gen_ai.tool.call.result': responseOf(call),
    'sparring.fault': call.fault?.kind,
  };
  return { key: step.callId, parent, name: `execute_tool ${call.name}`, steps: [step], attributes, error: call.error };
}

function responseOf(call: ToolEvent): string | undefined {
  return call.error ?? (call.result === undefined ? undefined : resultText(call));
}

/** The input ends with the user's last message. */
function messageAttributes(steps: readonly Step[]): Attributes {
  const asked = steps.findLastIndex(({ event }) => event.type === 'user') + 1;
  // The conventions require a reason for each message of the output.
  const output = steps
    .slice(asked)
    .flatMap((step) =>
      toMessages(step).map((each) => ({ ...each, finish_reason: step.event.type === 'tool' ? 'tool_call' : 'stop' })),
    );
  return {
    'gen_ai.input.messages': JSON.stringify(steps.slice(0, asked).flatMap(toMessages)),
    'gen_ai.output.messages': JSON.stringify(output),
  };
}

function toMessages({ event, callId: id }: Step): object[] {
  if (event.type === 'user' || event.type === 'agent')
    return [{ role: event.type === 'user' ? 'user' : 'assistant', parts: [{ type: 'text', content: event.text }] }];
  if (event.type !== 'tool') return [];
  const made = { role: 'assistant', parts: [{ type: 'tool_call', id, name: event.name, arguments: event.args }] };
  const response = responseOf(event);
  return response === undefined
    ? [made]
    : [made, { role: 'tool', parts: [{ type: 'tool_call_response', id, response }] }];
}

/** What is undecided or was not exercised has a label and no value, so that it counts in no average. */
function evaluationsOf(result: Result): Attributes[] {
  if (!result.verdict) return [];
  const { passed, goal, checks } = result.verdict;
  const evaluation = (name: string, outcome: Outcome, reasons: readonly (string | undefined)[] = []): Attributes => ({
    'gen_ai.evaluation.name': name,
    'gen_ai.evaluation.score.label': outcome,
    'gen_ai.evaluation.score.value': SCORES[outcome],
    'gen_ai.evaluation.explanation': reasons.filter(Boolean).join('\n') || undefined,
  });
  return [
    evaluation('verdict', passed === null ? 'undecided' : passed ? 'pass' : 'fail', explainVerdict(result)),
    evaluation(
      'goal',
      goal.outcome,
      goal.missing?.map(({ reason }) => reason),
    ),
    ...checks.map(({ id, outcome, reason }) => evaluation(`check.${id}`, outcome, [reason])),
  ];
}

function toKeyValues(attributes: Attributes): object[] {
  return Object.entries(attributes).flatMap(([key, value]) =>
    value === undefined ? [] : { key, value: toAnyValue(key, value) },
  );
}

function toAnyValue(key: string, value: NonNullable<Attributes[string]>): object {
  if (Array.isArray(value)) return { arrayValue: { values: value.map((each) => toAnyValue(key, each)) } };
  // Protobuf's strings cannot hold half of an emoji.
  if (typeof value === 'string') return { stringValue: value.toWellFormed() };
  return key.endsWith('.score.value') ? { doubleValue: value } : { intValue: String(value) };
}
