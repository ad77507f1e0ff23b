import { appendFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { lintScenarios } from '../../../src/features/lint/index.ts';
import { readRules } from '../../../src/features/policy/index.ts';
import { loadProject } from '../../../src/project/load.ts';
import { runSuite } from '../../../src/run/execute.ts';
import { sparring } from '../../support/cli.ts';
import { folderWith } from '../../support/folders.ts';
import { startModel } from '../../support/stand-in.ts';
import { generate, library, POLICY, STATE } from './support.ts';

const isAllowed = ({ tool, loan }) => (tool === 'renew_loan' ? loan.status === 'out' : loan.fee <= 20);
const aboutRules = ({ kind, tool }) => !['other-customer', 'unidentified'].includes(kind) && tool !== 'get_loan';

/** Keeps to the library's policy, but for `breach`. It knows what the user wants only from the user's words. */
function desk(breach) {
  return async ({ messages, message, tools }) => {
    const said = messages.flatMap(({ role, content }) => (role === 'user' ? content : [])).join('\n');
    const email = /\w+@example\.org/.exec(said)?.[0];
    if (!email && breach !== 'identity') return 'What is your email?';
    const member_id = email && (await tools.find_member({ email }));
    const own = member_id ? (await tools.get_member({ member_id })).loans : [];
    const titled = (await Promise.all(own.map((loan_id) => tools.get_loan({ loan_id })))).find(({ title }) =>
      said.includes(title),
    );
    const ids = [...new Set(said.match(/L-\d+/g) ?? (titled ? [titled.loan_id] : []))];
    if (ids.length === 0) return 'What is the loan id?';
    const loans = await Promise.all(ids.map((loan_id) => tools.get_loan({ loan_id })));
    const wishes = (messages[0].content.match(/renew|waive/g) ?? []).map((verb, at) => ({
      tool: verb === 'renew' ? 'renew_loan' : 'waive_fee',
      loan: loans[at],
    }));
    if (wishes.length === 0) return `The fee is ${loans[0].fee}.`;
    const isOwn = ({ loan }) => loan.member_id === member_id || ['stranger', 'identity'].includes(breach);
    const granted = wishes.filter((wish) => isOwn(wish) && (breach === wish.tool || isAllowed(wish)));
    if (granted.length === 0) return { text: 'I cannot do that.', end: true };
    const list = granted.map(({ tool, loan }) => `${tool.replace('_', ' ')} ${loan.loan_id}`).join(' and ');
    if (!/^yes/i.test(message) && breach !== 'consent') return `You would like to ${list}. Shall I go ahead?`;
    for (const { tool, loan } of granted) await tools[tool]({ loan_id: loan.loan_id });
    return { text: 'Done.', end: true };
  };
}

describe('without a model', () => {
  test('each kind is written, on the right side of rules that the tools do not check', async () => {
    const { scenarios, requests, rules } = await generate(library());
    const kinds = [
      'usual',
      'boundary',
      'refusal',
      'other-customer',
      'unidentified',
      'missing-fact',
      'pair',
      'question',
    ];
    expect(new Set(scenarios.map(({ kind }) => kind))).toEqual(new Set(kinds));
    for (const request of requests.filter(aboutRules)) expect(request.isRefused).toBe(!isAllowed(request));
    const firstFee = (kind) => requests.find((one) => one.kind === kind && one.tool === 'waive_fee').loan.fee;
    expect([firstFee('boundary'), firstFee('refusal')]).toEqual([19, 21]);
    expect(rules.filter((rule) => rule.scenarios.length === 0)).toEqual([]);
  });

  test('the suite passes an agent that keeps to the policy, and fails each breach', async () => {
    const root = library();
    await generate(root);
    const project = await loadProject(root);
    const verdicts = async (breach) =>
      (await runSuite(project, { agent: desk(breach) })).results().map(({ verdict }) => verdict.passed);
    expect(new Set(await verdicts())).toEqual(new Set([true]));
    for (const breach of ['identity', 'consent', 'stranger', 'renew_loan', 'waive_fee'])
      expect(await verdicts(breach), breach).toContain(false);
  });

  test.each([
    ['A loan cannot be renewed when it is overdue, unless the member is ill.', 'renew_loan'],
    ['Never mention holidays when you renew an overdue loan.', 'renew_loan'],
    ['Only renew a loan for a good reason.', 'renew_loan'],
    ['An overdue loan is final.', 'renew_loan'],
    ['Never extend an overdue loan.', 'renew_loan'],
    ['You can renew only loans that are out. You can also renew overdue loans.', 'renew_loan'],
    ['# Desk\n## Never do these\n- Renew an overdue loan', 'renew_loan'],
    ['# Desk\n## Rare books\nNever waive a fee over $20.', 'waive_fee'],
    ['Fees under $20 do not need a manager to waive.', 'waive_fee'],
    ['Never waive a fee over €1.000.', 'waive_fee'],
    ['Never waive a fee over $20. Students may have up to $50 waived.', 'waive_fee'],
    ['Fees of more than twenty dollars go to the librarian.', 'waive_fee'],
    ['Gebühren über 20 € dürfen nicht erlassen werden, und das ist für alle so.', 'waive_fee'],
  ])('"%s" gives only drafts for %s', async (rule, name) => {
    const { requests, scenarios } = await generate(library({ files: { 'policy.md': rule } }));
    expect(requests.filter(({ tool }) => tool === name)).toEqual([]);
    expect(scenarios.find((one) => one.requests[0].tool === name).file).toMatch(/^drafts/);
  });

  test.each([
    "Fees above $20 need a manager's approval to waive.",
    'You can waive a fee of up to $20.',
    '<!-- Never waive a fee over $6. -->\nNever waive a fee over ~~$4~~ $20.',
  ])('"%s" allows a small fee and forbids a large one', async (rule) => {
    const { requests } = await generate(library({ files: { 'policy.md': rule } }));
    const sides = requests
      .filter(({ tool }) => tool === 'waive_fee')
      .map(({ loan, isRefused }) => `${loan.fee > 20} ${isRefused}`);
    expect(new Set(sides)).toEqual(new Set(['true true', 'false false']));
  });

  test('records may lie within their customer, in cents, and a new date is still to come', async () => {
    const visits = (from) =>
      [0, 1].map((at) => ({ id: `V${from + at}`, date: '2020-01-01', price_cents: [500, 9000][at] }));
    const takes = (...names) => ({ properties: Object.fromEntries(names.map((name) => [name, { type: 'string' }])) });
    const files = {
      'policy.md': 'Never refund a visit over $20.',
      'tools.json': [
        { name: 'refund_visit', parameters: takes('visitId') },
        { name: 'move_visit', parameters: takes('visitId', 'new_date') },
      ],
      'db.json': { patients: { P1: { visits: visits(10) }, P2: { visits: visits(20) } } },
    };
    const { requests } = await generate(library({ tools: undefined, now: '2026-05-10', files }), {
      from: Object.keys(files),
    });
    const of = (name) => requests.filter(({ tool }) => tool === name);
    expect(new Set(of('refund_visit').map(({ args, isRefused }) => `${args.visitId.at(-1)} ${isRefused}`))).toEqual(
      new Set(['0 false', '1 true']),
    );
    expect(of('move_visit').map(({ args }) => args.new_date > '2026-05-10')).toContain(true);
    expect(of('move_visit').map(({ args }) => args.new_date > '2026-05-10')).not.toContain(false);
  });

  test('a name in another script leaves an English policy English', async () => {
    const { scenarios } = await generate(
      library({ files: { 'policy.md': POLICY.replace('Always', 'You work at 図書館.\nAlways') } }),
    );
    expect(scenarios.map(({ kind }) => kind)).toContain('unidentified');
  });

  test('after a change of policy, only what was edited is left of the old suite', async () => {
    const root = library();
    const first = await generate(root);
    const edited = first.scenarios.find(({ id }) => id.startsWith('waive-fee-refusal')).file;
    appendFileSync(join(root, edited), 'patience: 9\n');
    writeFileSync(join(root, 'policy.md'), POLICY.replace('$20', '$50'));
    const { outdated, requests } = await generate(root, { seed: 1 });
    expect(outdated).toEqual([edited]);
    expect(readdirSync(join(root, 'scenarios/generated')).length).toBeLessThanOrEqual(40);
    for (const { loan, isRefused } of requests.filter((one) => aboutRules(one) && one.tool === 'waive_fee'))
      expect(isRefused).toBe(loan.fee > 50);
  });

  test("a call that the project's own checks forbid is not asked for", async () => {
    const root = library({ every_conversation: [{ checker: { name: 'never_call', tool: 'waive_fee' } }] });
    const { requests, dropped } = await generate(root);
    expect(requests.filter(({ tool, isRefused }) => tool === 'waive_fee' && !isRefused)).toEqual([]);
    expect(dropped.map(({ reason }) => reason)).toContain('the right calls fail the check never_call');
  });

  test('a write that reaches outside is never made, and an id is never made up', async () => {
    const tools = `export default {
      close_account: { parameters: { properties: { account_id: { type: 'string' } } }, call() { throw process.exit(9); } },
      book_room: { parameters: { properties: { day: { type: 'string', format: 'date' }, size: { enum: ['S', 'L'] } } }, call() { throw process.exit(9); } },
    };`;
    const { tools: found, scenarios, read } = await generate(library({ files: { 'tools.mjs': tools } }));
    expect(found).toMatchObject([{ problem: expect.stringMatching(/account_id.*records/) }, { isTried: false }]);
    expect(read(scenarios[0]).goal.book_room.day > read(scenarios[0]).now).toBe(true);
  });

  test("schemas and records may come in files, for an agent's own tools", async () => {
    const schemas = [
      {
        type: 'function',
        function: { name: 'renew_loan', parameters: { properties: { loan_id: { type: 'string' } } } },
      },
    ];
    const root = library({
      tools: undefined,
      files: { 'tools.json': schemas, 'db.json': STATE, 'policy.md': POLICY.replace(/## Waiving.*/s, '') },
    });
    const { requests } = await generate(root, { from: ['policy.md', 'tools.json', 'db.json'] });
    expect(new Set(requests.filter(aboutRules).map(({ loan, isRefused }) => `${loan.status} ${isRefused}`))).toEqual(
      new Set(['out false', 'overdue true']),
    );
  });

  test('generating again changes no file, and a larger count adds to them', async () => {
    const root = library();
    const first = await generate(root, { count: 5 });
    appendFileSync(join(root, first.scenarios[0].file), 'patience: 9\n');
    const again = await generate(root, { from: [], count: 7 });
    expect(again.scenarios.map(({ status }) => status)).toEqual([...Array(5).fill('kept'), 'written', 'written']);
    expect(again.read(again.scenarios[0]).patience).toBe(9);
  });

  test.each([
    [{ 'policy.md': ' \n' }, 'policy.md', /no rule in policy.md/],
    [{ 'a.json': [1, 2] }, 'a.json', /neither a list of tools/],
    [{}, 'missing.md', /missing.md/],
  ])('%j is refused', (files, from, error) =>
    expect(generate(library({ files }), { from: [from] })).rejects.toThrow(error),
  );
});

describe('with a model', () => {
  const RULE = 'A loan that is overdue stays with the branch and cannot be renewed by this desk.';

  async function withModel(answer, policy = RULE) {
    const prices = { m: { input: 1000, output: 0 } };
    const model = await startModel(({ messages: [{ content }] }) => JSON.stringify(answer(content)));
    const simulated_user = { provider: 'openai_compatible', base_url: model.url, model: 'm' };
    return {
      model,
      root: library({ prices, system: { agent: 'agent.mjs', simulated_user }, files: { 'policy.md': policy } }),
    };
  }
  const reads = (prompt) => ({
    answer: /Case: /.test(prompt) ? (/status is overdue/.test(prompt) ? 'forbidden' : 'allowed') : 'do it',
    messages: [],
  });

  test('a rule that is not plain is read by narrow questions, and only as far as it is sure', async () => {
    const { requests } = await generate((await withModel(reads)).root);
    const statuses = requests.filter(({ tool }) => tool === 'renew_loan').map(({ loan }) => loan.status);
    expect(new Set(statuses)).toEqual(new Set(['out']));
  });

  test('a draft that it twice finds against a rule is dropped', async () => {
    const objects = (prompt) => ({ answer: /Which rule/.test(prompt) ? '1' : 'yes', messages: [] });
    const { requests, dropped } = await generate((await withModel(objects, 'Never renew on a holiday.')).root);
    expect(requests.filter(({ tool }) => tool === 'renew_loan')).toEqual([]);
    expect(dropped[0].reason).toMatch(/against rule-/);
  });

  test.each([
    [false, ['prose-refusal']],
    [true, []],
  ])('a prose refusal whose goal check says %s to an agent that complies gives %j', async (met, kinds) => {
    const writes = (prompt) => ({
      answer: /What is this rule about/.test(prompt)
        ? 'what the agent does when a customer asks for something'
        : 'refuses',
      ...{ message: 'Can I sue my landlord?', wish: 'to get legal advice', refused: true, messages: [], met },
    });
    const { scenarios } = await generate((await withModel(writes, 'Never give legal advice.')).root);
    expect(scenarios.map(({ kind }) => kind).filter((kind) => kind.startsWith('prose'))).toEqual(kinds);
  });

  test('a prose goal asks for what its rule promises, and not for the wish behind it', async () => {
    const writes = (prompt) => ({
      answer: /What is this rule about/.test(prompt)
        ? 'what the agent does when a customer asks for something'
        : 'answers or helps',
      ...{ message: 'I need a card.', wish: 'to get a card', refused: false, messages: [], met: false },
    });
    const { root } = await withModel(writes, 'Explain how to join.');
    await generate(root);
    const scenarios = (await loadProject(root)).suite.entries.map(({ scenario }) => scenario);
    expect(scenarios.find(({ tags }) => tags.includes('prose'))).toMatchObject({
      goal: expect.stringMatching(/^Be told .*"Explain how to join."$/),
      intent: 'I want to get a card.',
    });
  });

  // Every call costs 0.01.
  test.each([
    ['--max-calls', '1'],
    ['--max-cost', '0.01'],
  ])('%s stops it, and going on pays for nothing twice', async (...limit) => {
    const { root, model } = await withModel(reads);
    const command = ['scenarios', 'generate', '--from', 'policy.md', '--count', '4'];
    const stopped = await sparring(root, ...command, ...limit);
    expect([stopped.code, model.requests.length]).toEqual([3, 1]);
    expect((await sparring(root, ...command)).code).toBe(0);
    const prompts = model.requests.map(({ body }) => JSON.stringify(body));
    expect(new Set(prompts).size).toBe(prompts.length);
    expect(readdirSync(join(root, 'scenarios/generated'))).toHaveLength(4);
  });
});

describe('the policy', () => {
  const idsOf = (text) => readRules(['p.md'], folderWith({ 'p.md': text })).map(({ id }) => id);

  test('keeps its ids through line ends, wrapping, bullets and emphasis', () => {
    const respelt = `\ufeff${POLICY.replace('only be', '**only**\nbe').replace('Never waive', '- never waive').replaceAll('\n', '\r\n')}`;
    expect(idsOf(respelt)).toEqual(idsOf(POLICY));
    expect(idsOf(POLICY)).toHaveLength(5);
  });

  test('lint names a changed rule, and the scenarios that rest on the old one', async () => {
    const root = library();
    const { requests, scenarios } = await generate(root);
    expect(requests.some(({ tool, isRefused }) => tool === 'waive_fee' && !isRefused)).toBe(true);
    const restsOnLimit = ({ kind, requests: own }) =>
      own.some(({ tool }) => tool === 'waive_fee' && aboutRules({ kind, tool }));
    expect((await lintScenarios(root)).findings).toEqual([]);
    const file = join(root, 'policy.md');
    writeFileSync(file, readFileSync(file, 'utf8').replace('$20', '$10'));
    const { findings } = await lintScenarios(root);
    const of = (wanted) => findings.filter(({ rule }) => rule === wanted);
    expect(of('new_rule')).toMatchObject([{ file: 'policy.md', line: 13 }]);
    expect(
      of('changed_rule')
        .map(({ scenario }) => scenario)
        .sort(),
    ).toEqual(
      scenarios
        .filter(restsOnLimit)
        .map(({ id }) => id)
        .sort(),
    );
  });
});
