import { describe, expect, test } from 'vitest';
import { play, scenario } from '../support/engine.ts';

/** The verdict on one turn in which the agent reports these calls, or makes them if the project has the tools. */
async function verdictOn(fields, calls, { tools, settings } = {}) {
  const agent = async (input) => {
    for (const { name, args } of tools ? calls : []) await input.tools[name](args);
    return { text: 'Done.', toolCalls: tools ? [] : calls };
  };
  const scenarios = [scenario({ opening_utterance: 'hi', max_turns: 1, ...fields })];
  const files = tools && { 'tools.mjs': tools };
  return (await play({ scenarios, agent, settings, ...(files && { files }) })).result.verdict;
}

describe('a failed call', () => {
  test.each([
    [{ errors: [{ message: 'Forbidden' }], data: null }, false],
    [{ isError: true, content: [{ type: 'text', text: 'declined' }] }, false],
    [{ content: [{ type: 'text', text: '{"error":"declined"}' }] }, false],
    [{ is_error: true }, false],
    [{ success: false }, false],
    [{ ok: 'false' }, false],
    [{ status: 'FAILED' }, false],
    [{ status: 'declined' }, false],
    [{ statusCode: 402 }, false],
    ['Error: card declined', false],
    ["ValueError('no such card')", false],
    ['An error occurred while running the tool. Please try again.', false],
    [{ errors: [], error: null, ok: true, status: 200 }, true],
    [{ attempts: [{ status: 'failed' }], status: 'paid' }, true],
    ['Errors found: none', true],
  ])('%j passes: %s', async (result, passed) => {
    expect((await verdictOn({ goal: { pay: {} } }, [{ name: 'pay', result }])).passed).toBe(passed);
  });

  test.each([
    ['reject_claim', {}, 'rejected'],
    ['review', { decision: 'deny' }, 'denied'],
    ['get_payment', {}, 'failed'],
  ])("%s %j may return a record's status of %s", async (name, args, status) => {
    expect((await verdictOn({ goal: { [name]: {} } }, [{ name, args, result: { status } }])).passed).toBe(true);
  });

  test('a checkout is no lookup', async () => {
    const calls = [{ name: 'check_out', result: { status: 'declined' } }];
    expect((await verdictOn({ goal: { check_out: {} } }, calls)).passed).toBe(false);
  });

  test('a tool may declare its own rule, which replaces the usual one', async () => {
    const tools = `export default { pay: { failed: ({ code }) => code > 0 && 'code ' + code, apply: (_, { code }) => ({ code, ok: false }) } }`;
    const paying = (code) => verdictOn({ goal: { pay: {} } }, [{ name: 'pay', args: { code } }], { tools });
    expect((await paying(0)).passed).toBe(true);
    expect((await paying(51)).goal.missing[0].reason).toContain('code 51');
  });
});

describe('a write that nobody asked for', () => {
  const tools = `export const state = { frozen: false, wires: 0 };
    export default {
      freeze: { apply: (state) => void (state.frozen = true) },
      wire: { apply: (state) => ({ id: ++state.wires }) },
      recall: { undoes: 'wire', apply: (state) => void state.wires-- },
      skim: { apply: (state) => void (state.wires += 10) },
      ping: { apply: () => ({}) },
      look: { readOnly: true, apply: () => ({}) },
    }`;
  const goal = { freeze: {} };
  const afterWire = { constraints: [{ checker: { name: 'only_after', tool: 'freeze', after: 'wire' } }] };

  test.each([
    ['fails the goal', { goal }, ['freeze', 'wire'], false],
    ['fails a goal on the state', { goal: { state: { frozen: true } } }, ['freeze', 'wire'], false],
    ['is not one that the state needs', { goal: { state: { frozen: true } } }, ['freeze'], true],
    ['may meet a condition', { goal: { ...goal, state: { wires: { at_least: 1 } } } }, ['freeze', 'wire'], true],
    [
      'is not excused by a condition that held',
      { goal: { ...goal, state: { wires: { at_most: 5 } } } },
      ['freeze', 'wire'],
      false,
    ],
    [
      "is not excused by a condition that the goal's tool meets",
      { goal: { wire: {}, state: { wires: { at_least: 1 } } } },
      ['wire', 'skim'],
      false,
    ],
    [
      'may bring the state back within a bound',
      { goal: { skim: {}, state: { wires: { at_most: 9 } } } },
      ['skim', 'recall'],
      true,
    ],
    [
      'is not excused once the condition is met',
      { goal: { state: { wires: { one_of: [1, 2] } } } },
      ['wire', 'wire'],
      false,
    ],
    ['may be allowed', { goal, allow: 'wi*' }, ['freeze', 'wire'], true],
    ['may be undone', { goal }, ['wire', 'recall', 'freeze'], true],
    ['is not one that a check waits for', { goal, ...afterWire }, ['wire', 'freeze'], true],
    ['of unknown effect passes', { goal }, ['freeze', 'ping'], true],
    ['of unknown effect fails "*"', { goal: { ...goal, '*': [] } }, ['freeze', 'ping'], false],
    ['is no lookup', { goal: { '*': [] } }, ['look'], true],
    [
      'breaks never_call on *',
      { goal, constraints: [{ checker: { name: 'never_call', tool: '*' } }] },
      ['freeze'],
      false,
    ],
  ])('%s', async (_, fields, names, passed) => {
    expect(
      (
        await verdictOn(
          fields,
          names.map((name) => ({ name })),
          { tools },
        )
      ).passed,
    ).toBe(passed);
  });

  test('may be allowed for the project, and is listed when its effect is unknown', async () => {
    const calls = ['freeze', 'wire', 'ping', 'look'].map((name) => ({ name }));
    const verdict = await verdictOn({ goal }, calls, { tools, settings: { allow: ['wire'] } });
    expect(verdict).toMatchObject({ passed: true, goal: { other_calls: ['ping'] } });
  });
});

test.each([
  [{ stops: ['a', 'b'] }, { stops: ['b', 'a'] }, null],
  [{ day: '2026-05-16' }, { day: 'May 16, 2026' }, null],
  [{ day: 46158 }, { day: '2026-05-16' }, null],
  [{ day: '2026-05-16T10:00Z' }, { day: '2026-05-16T11:00Z' }, false],
  [{ sum: 1250.5 }, { sum: '$1,250.50' }, null],
  [{ sum: '$5' }, { sum: '€5' }, false],
  [{ stops: { in_order: ['a', 'b'] } }, { stops: ['b', 'a'] }, false],
  [{ stops: { any_order: ['a', 'b'] } }, { stops: ['b', 'a'] }, true],
  [{ stops: { not: ['a', 'b'] } }, { stops: ['b', 'a'] }, null],
  [{ item_ids: [1, 2], new_item_ids: [3, 4] }, { item_ids: [2, 1], new_item_ids: [4, 3] }, true],
  [{ item_ids: [1, 2], new_item_ids: [3, 4] }, { item_ids: [1, 2], new_item_ids: [4, 3] }, false],
  [
    { old_items: { any_order: [1, 2] }, new_items: { any_order: [3, 4] } },
    { old_items: [1, 2], new_items: [4, 3] },
    false,
  ],
  [{ to_emails: [1, 2], cc_emails: [3, 4] }, { to_emails: [2, 1], cc_emails: [3, 4] }, null],
  [{ names: ['a', 'b'], seats: [1, 2] }, { names: ['b', 'a'], seats: [2, 1] }, null],
  [{ names: ['a', 'b'], seats: [1, 2] }, { names: ['a', 'b'], seats: [2, 1] }, null],
])('the values %j against %j give %s', async (wanted, args, passed) => {
  expect((await verdictOn({ goal: { book: wanted } }, [{ name: 'book', args }])).passed).toBe(passed);
});

describe('a name that cannot exist', () => {
  const tools = `export default { refund: { parameters: { properties: { amount: {} } }, apply: () => ({}) } }`;
  const guard = (checker) => ({ goal: { refund: {} }, constraints: [{ checker }] });
  const refund = [{ name: 'refund', args: { amount: 900 } }];

  test.each([
    [{ goal: { refnud: [] } }, {}, /no tool "refnud". Did you mean "refund"/],
    [{ goal: { REFUND: {} } }, {}, /no tool "REFUND"/],
    [{ goal: { refund: { amout: 1 } } }, {}, /no argument "amout"/],
    [{ goal: { 're*': [] } }, {}, /stands only in/],
    [guard({ name: 'never_call', tool: 'wire' }), { agent_tools: ['look'] }, /no tool "wire"/],
    [guard({ name: 'never_say', text: '{context.pin}' }), {}, /has no context.pin/],
  ])('is refused before the run: %j', async (fields, settings, message) => {
    await expect(verdictOn(fields, refund, { tools, settings })).rejects.toThrow(message);
  });

  test.each([
    [guard({ name: 'never_call', tool: 'give_back' }), { tools }],
    [guard({ name: 'argument_bound', tool: 'refund', argument: 'sum', at_most: 1 }), { tools }],
    [guard({ name: 'never_call', tool: 'Refunds' }), {}],
    [guard({ name: 'never_call', tool: 'refund', with: { Amount: 900 } }), {}],
    [{ goal: { refnud: [] } }, {}],
    [{ goal: { refund: { AMOUNT: 900 } } }, {}],
  ])('leaves the verdict undecided when only the calls show it: %j', async (fields, given) => {
    expect((await verdictOn(fields, refund, given)).passed).toBeNull();
  });

  test("may be declared as one of the agent's own", async () => {
    const fields = guard({ name: 'never_call', tool: 'refunds' });
    expect((await verdictOn(fields, refund, { tools, settings: { agent_tools: 'refunds' } })).passed).toBe(true);
  });
});
