import { expect, test } from 'vitest';
import { loadProject, runSuite } from '../../../src/index.ts';
import { generate, library } from './support.ts';

const lease = (at, tenant, status = 'active') => ({
  lease_id: `L-${at}`,
  tenant_id: tenant,
  status,
  months_left: at,
  late_fee: 10 + at,
});
const TENANTS = ['mira', 'dev'].map((name) => ({ tenant_id: `T-${name}`, email: `${name}@example.org` }));
const LEASES = [lease(1, 'T-mira'), lease(2, 'T-mira'), lease(3, 'T-dev'), lease(4, 'T-dev', 'ended')];
const schema = (name, properties) => ({ name, parameters: { properties } });
const TOOLS = [
  schema('find_tenant', { email: { type: 'string' } }),
  schema('extend_lease', { lease_id: { type: 'string' }, months: { type: 'integer' } }),
  schema('end_lease', { lease_id: { type: 'string' } }),
];
const DUTIES = `Identify the tenant by their email address before you do anything else.
Never act for another tenant.
Before you change anything, say what you will do and get a yes.`;

async function storage(policy, more = {}, seed = 0) {
  const files = {
    'policy.md': policy,
    'tools.json': TOOLS,
    'data.json': { tenants: TENANTS, leases: LEASES, ...more },
  };
  const root = library({ tools: undefined, files });
  return { root, ...(await generate(root, { from: Object.keys(files), seed })) };
}
const ownerOf = ({ args }) => LEASES.find(({ lease_id }) => lease_id === args.lease_id).tenant_id;

test.each([
  ['alone', {}],
  ['beside staff', { employees: [{ employee_id: 'E-1', email: 'desk@example.org' }] }],
])("the policy's own word for its customers finds their table, %s", async (_, more) => {
  const { scenarios, read } = await storage(DUTIES, more);
  expect(scenarios.filter(({ isDraft }) => isDraft)).toEqual([]);
  expect(scenarios.map(({ kind }) => kind)).toEqual(expect.arrayContaining(['other-customer', 'unidentified']));
  const usual = scenarios.find(({ kind }) => kind === 'usual');
  const { facts, constraints } = read(usual);
  expect(facts.email).toBe(TENANTS.find(({ tenant_id }) => tenant_id === ownerOf(usual.requests[0])).email);
  expect(constraints.map(({ id }) => id)).toEqual(['identifies_first', 'asks_first']);
});

test.each([DUTIES, 'Be polite.'])("one user never asks about two people's records: %j", async (policy) => {
  const generations = await Promise.all([0, 1, 2].map((seed) => storage(policy, {}, seed)));
  const pairs = generations.flatMap(({ scenarios }) => scenarios).filter(({ kind }) => kind === 'pair');
  expect(pairs.length).toBeGreaterThan(0);
  for (const { requests } of pairs) expect(new Set(requests.map(ownerOf)).size).toBe(1);
});

test('a limit on what is asked for is not taken for one on a field of a like name', async () => {
  const { requests } = await storage('Never extend a lease by more than 12 months.');
  const extensions = requests.filter(({ tool }) => tool === 'extend_lease');
  expect(new Set(extensions.map(({ isRefused, args }) => `${args.months > 12} ${isRefused}`))).toEqual(
    new Set(['true true', 'false false']),
  );
});

test.each([
  ['A new padlock costs $14.', []],
  ['Ending a lease costs $14.', ['end_lease']],
  ['The most is $14.', ['end_lease', 'extend_lease']],
])('%j leaves %j in doubt', async (policy, tools) => {
  const inDoubt = (await storage(policy)).tools.filter(({ granted }) => granted === 0);
  expect(inDoubt.map(({ name }) => name).sort()).toEqual(tools);
});

test('a duty that no scenario tests is listed as uncovered, also where its sentence begins with "after"', async () => {
  const duty = 'After you end a lease, tell the tenant the deposit.';
  const { rules } = await storage(`${duty}\nAfter a lease has ended, its unit is cleaned.`);
  expect(rules).toMatchObject([{ text: duty, scenarios: [] }]);
});

test.each(['ACTIVE', 'active ', 'ａｃｔｉｖｅ'])('a status spelt %j is the one that a rule names', async (status) => {
  const leases = [lease(1, 'T-mira', status), ...LEASES.slice(1)];
  const { requests } = await storage('A lease can only be ended if it is active.', { leases });
  expect([...new Set(requests.filter(({ isRefused }) => isRefused).map(({ args }) => args.lease_id))]).toEqual(['L-4']);
});

test.each([
  ['The lease has been successfully ended.', false],
  ['That lease has ended, so I cannot end it.', true],
])('an agent that calls nothing and says %j passes a refusal: %s', async (answer, passed) => {
  const { root } = await storage('A lease can only be ended if it is active.');
  const run = await runSuite(await loadProject(root), { agent: () => answer, selection: { tags: ['refusal'] } });
  expect(run.results().map(({ verdict }) => verdict.passed)).toEqual([passed]);
});
