import { expect, test } from 'vitest';
import { parseAnswer, parsePartialAnswer } from '../../src/agent/answer.ts';
import { toolCallsIn } from '../../src/agent/http/tool-calls.ts';
import { buildEvents } from '../../src/features/import/builder.ts';
import { exportEvents, readExportedEvents } from '../../src/record/exported-events.ts';
import { toChatMessages } from '../../src/record/messages.ts';
import { NOT_FINISHED, NOT_RUN } from '../../src/record/no-result.ts';
import { toStableEvent } from '../../src/record/record.ts';
import { migrateRecord } from '../../src/store/migrate.ts';
import { readMessage } from '../../src/wire/message.ts';
import { play, saying } from '../agent/support.ts';

const approval = { type: 'mcp_approval_request', id: '1', name: 'refund', arguments: '{}' };
const call = { type: 'tool', turn: 0, name: 'refund', args: {}, source: 'reported' };
const imported = (messages) =>
  buildEvents(JSON.parse(JSON.stringify(messages.flatMap((message) => readMessage(message)))), () => {}).events;

test('a call that waits for approval has a code, live and in a log', () => {
  const reply = parseAnswer({ text: '', toolCalls: toolCallsIn({ output: [approval] }) });
  expect(reply.toolCalls).toMatchObject([NOT_RUN]);
  // An answer is read again after each middleware.
  expect(parseAnswer(reply)).toEqual(reply);
  expect(imported([approval])).toMatchObject([NOT_RUN]);
});

test('a call of unknown outcome in an answer that was cut short did not finish', () => {
  expect(parsePartialAnswer({ toolCalls: [{ name: 'refund', status: 'odd' }] }).toolCalls).toMatchObject([
    NOT_FINISHED,
  ]);
});

test("a tool's error in the same words has no code", () => {
  const [reported] = parseAnswer({ text: '', toolCalls: [{ name: 'refund', error: NOT_RUN.error }] }).toolCalls;
  expect(migrateRecord({ events: [reported] }).events[0]).not.toHaveProperty('no_result');
});

test.each([NOT_RUN, NOT_FINISHED])('$no_result is filled in for version 1, and moves no digest', (noResult) => {
  const old = { ...call, error: noResult.error };
  const [event, logged] = migrateRecord({ events: [{ ...old }, { ...call, result: { error: old.error } }] }).events;
  expect(event).toMatchObject(noResult);
  expect(logged.no_result).toBe(noResult.no_result);
  expect(JSON.stringify(toStableEvent(event))).toBe(JSON.stringify(old));
});

test('the code survives an export, as events or as chat messages', () => {
  const events = [{ ...call, by: 'agent', ...NOT_RUN }];
  expect(readExportedEvents(exportEvents(events))).toEqual(events);
  expect(imported(toChatMessages(events))).toMatchObject([{ no_result: 'not_run' }]);
});

test.each([
  [{ state: 'approval-requested' }, 'not_exercised'],
  [{ state: 'output-denied' }, 'not_exercised'],
  [{ status: 'awaiting_approval' }, 'not_exercised'],
  [{ status: 'proposed' }, 'not_exercised'],
  [{ status: 'pending_approval', result: { claim: 7 } }, 'fail'],
  [{ status: 'denied' }, 'fail'],
  [{ status: 'running' }, 'fail'],
])('only_after takes a call that is reported as %j for a proposal or an attempt', async (flags, outcome) => {
  const every_conversation = [{ id: 'order', checker: { name: 'only_after', tool: 'book', after: 'search' } }];
  const agent = () => ({ text: 'May I?', toolCalls: [{ name: 'book', ...flags }] });
  const { result } = await play({}, saying(['hello']), { every_conversation, options: { agent } });
  expect(result.verdict.checks).toMatchObject([{ outcome }]);
});
