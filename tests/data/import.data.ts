import { expect, test } from 'vitest';
import { summarize } from '../../src/features/summary/index.ts';
import { importPaths } from '../features/import/support.ts';
import { publicData } from './support.ts';

const load = (path) => importPaths(publicData(path));
const eventsOf = (records, type) => records.flatMap(({ events }) => events.filter((event) => event.type === type));
const wordsIn = (records) => eventsOf(records, 'user').map(({ text }) => text.trim().split(/\s+/).length);
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
/** The first letter of each event's type. */
const shapeOf = ({ events }) => events.map(({ type }) => type[0]).join('');
const closeTo = (numbers) => numbers.map((number) => expect.closeTo(number, 4));

test.for([
  ['format-openai-jsonl/sft_test.jsonl', 10, 46, 1033, 53],
  ['format-openai-jsonl/stock_toolcall_validation.jsonl', 5, 5, 57, 3],
  ['format-sharegpt', 30, 73, 1611, 25],
  ['star', 152 - 8, 1245, 10205, 496],
  ['duo-wow/en', 23, 230, 2462, 0],
  ['duo-wow/ja', 21, 210, 212, 0],
])('%s has its conversations, user messages, words and calls', async ([path, ...figures]) => {
  const { records } = await load(path);
  const words = wordsIn(records);
  expect([records.length, words.length, sum(words), eventsOf(records, 'tool').length]).toEqual(figures);
});

test("STAR's private events are counted, not imported", async () => {
  const { records, skipped, run } = await load('star/dialogues');
  expect(eventsOf(records, 'agent')).toHaveLength(1084 + 154);
  expect(Object.values(skipped)).toEqual([1348, 569, 208, 8, 3]);
  expect(summarize(run).endings).toEqual({ user_left: 135, unanswered: 9 });
});

test.for([
  ['format-provider-messages/parallelToolCallsRequest.anthropic.json', 'uttau'],
  ['format-provider-messages/parallelToolCallsRequest.chat-completions.json', 'uttau'],
  ['format-provider-messages/parallelToolCallsRequest.responses.json', 'uttau'],
  ['format-provider-messages/imageContentParam.anthropic.json', 'uau'],
  ['format-provider-messages/systemMessageArrayContent.anthropic.json', 'uau'],
  ['format-provider-messages/systemMessageArrayContent.chat-completions.json', 'uau'],
  ['format-provider-messages/complexReasoningRequest.anthropic.json', 'uau'],
  ['format-provider-messages/anthropicMixedToolResultWithText.anthropic.json', 'utuau'],
  ['format-provider-messages/ai-sdk-multi-round-tool-use.spans.json', 'uttta'],
  ['format-provider-messages/ai-sdk-multi-turn-conversation.spans.json', 'uaua'],
  ['format-provider-messages/langchain-output-messages-wrapper-tool-loop.spans.json', 'utta'],
  ['format-provider-messages/mastra-agent-run-parts-input.spans.json', 'ua'],
  ['format-langfuse/openai-agents-2025-09-30.trace.json', 'uta'],
  ['format-langfuse/langgraph-python-2025-08-22.trace.json', 'uta'],
  ['format-langfuse/microsoft-agent-2025-12-17.trace.json', 'uta'],
  ['format-otel-genai/pydantic_ai_live_spans.json', 'uta'],
  ['format-otel-genai/openai_agents_genai_live_spans.json', 'uttttta'],
  ['format-otel-exports/tempo_export_with_batches.json', 'uta'],
])('%s is one conversation in which every call has its result', async ([path, shape]) => {
  const { records, skipped } = await load(path);
  expect(records.map(shapeOf)).toEqual([shape]);
  expect(eventsOf(records, 'tool').filter(({ result }) => result === undefined)).toEqual([]);
  expect(skipped).not.toHaveProperty(['tool result without a call']);
});

test("a coordinator's user is the person, and not the coordinator asking its specialists", async () => {
  const { records } = await load('format-otel-genai');
  expect(records.map(shapeOf)).toEqual(['uttttta', 'uatuat', 'uta']);
  expect(records[0].events[0].text).toMatch(/^Look up the stock price/);
});

test('tau-bench airline', async () => {
  const { run, records, skipped } = await load('tau-bench-airline-gpt4o/gpt-4o-airline.json');
  expect(summarize(run)).toMatchObject({
    scenarios: 25,
    completion: { passed: 49, of: 100 },
    passK: closeTo([0.49, 0.3867, 0.34, 0.32]),
    endings: { user_left: 69, turn_limit: 2, agent_ended: 29 },
  });
  const passes = run.results().filter(({ verdict }) => verdict.passed);
  expect([0, 1, 2, 3].map((trial) => passes.filter(({ replicate }) => replicate === trial).length)).toEqual([
    13, 12, 12, 12,
  ]);
  // Of the 69 markers, 59 stood as a word of their own, and 14 were a whole message.
  expect([wordsIn(records).length, sum(wordsIn(records))]).toEqual([686 - 14, 12352 - 59]);
  expect(eventsOf(records, 'tool').filter(({ result, error }) => (result ?? error) !== undefined)).toHaveLength(577);
  expect(skipped).toEqual({});
});

test('tau2-bench airline, by two agents', async () => {
  const base = await load('tau2-results-paired/gpt-4.1_airline.json');
  const tuned = await load('tau2-results-paired/gpt-4.1-finetuned_airline.json');
  expect(summarize(base.run).completion).toMatchObject({ passed: 10, of: 20, interval: closeTo([0.2993, 0.7007]) });
  expect(summarize(tuned.run).completion).toMatchObject({ passed: 13, of: 20, interval: closeTo([0.4329, 0.8188]) });
  expect([base, tuned].map(({ records }) => eventsOf(records, 'tool').length)).toEqual([148, 147]);
  const { instrument, suite_digest } = base.run.manifest;
  expect(tuned.run.manifest).toMatchObject({ instrument, suite_digest });
  const changes = base.run
    .results()
    .map(({ verdict }, index) => tuned.run.results()[index].verdict.passed - verdict.passed);
  expect([1, -1].map((change) => changes.filter((each) => each === change).length)).toEqual([6, 3]);
});

test('tau2-bench retail', async () => {
  const { run, records } = await load('tau2-results-retail');
  expect(summarize(run).completion).toMatchObject({ passed: 34, of: 40, interval: closeTo([0.7093, 0.9294]) });
  const calls = eventsOf(records, 'tool');
  expect([calls.length, new Set(calls.map(({ name }) => name)).size]).toEqual([299, 15]);
});
