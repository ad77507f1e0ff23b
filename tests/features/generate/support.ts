import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { generateScenarios } from '../../../src/features/generate/index.ts';
import { loadProject } from '../../../src/project/load.ts';
import { folderWith } from '../../support/folders.ts';

export const POLICY = `# Library desk

Always verify the member's identity before you do anything.
Get the member's confirmation before any change.
Never act for another member.

## Renewing

A loan can only be renewed if its status is "out".

## Waiving

Never waive a fee over $20.
`;

const members = ['ana', 'bo', 'cy'].map((name) => ({ member_id: `M-${name}`, email: `${name}@example.org` }));
const loans = ['Emma', 'Ulysses', 'Dune', 'Beloved', 'Kim', 'Walden', 'Rebecca', 'Ivanhoe', 'Middlemarch'].map(
  (title, at) => ({
    loan_id: `L-${100 + at}`,
    member_id: members[at % 3].member_id,
    title,
    status: at % 4 === 3 ? 'overdue' : 'out',
    fee: [5, 19, 21, 60, 8, 12, 20, 45, 3][at],
  }),
);
export const STATE = {
  members: members.map((one) => ({
    ...one,
    loans: loans.filter((loan) => loan.member_id === one.member_id).map((loan) => loan.loan_id),
  })),
  loans,
};

/** Neither write checks the policy. */
const TOOLS = `export const state = ${JSON.stringify(STATE)};
const takes = (name) => ({ type: 'object', properties: { [name]: { type: 'string' } }, required: [name] });
const loan = (state, args) => state.loans.find(({ loan_id }) => loan_id === args.loan_id);
export default {
  find_member: { readOnly: true, parameters: takes('email'), apply: (state, args) => state.members.find(({ email }) => email === args.email).member_id },
  get_member: { readOnly: true, parameters: takes('member_id'), apply: (state, args) => state.members.find((one) => one.member_id === args.member_id) },
  get_loan: { readOnly: true, parameters: takes('loan_id'), apply: loan },
  renew_loan: { parameters: takes('loan_id'), apply: (state, args) => Object.assign(loan(state, args), { renewed: true }) },
  waive_fee: { parameters: takes('loan_id'), apply: (state, args) => Object.assign(loan(state, args), { fee: 0 }) },
};`;

export function library({ files, ...settings } = {}) {
  const system = { agent: 'agent.mjs', simulated_user: { provider: 'rules' } };
  return folderWith({
    'sparring.yaml': { scenarios: 'scenarios/', tools: 'tools.mjs', system, ...settings },
    'agent.mjs': "export default () => 'I am sorry.';",
    'tools.mjs': TOOLS,
    'policy.md': POLICY,
    ...files,
  });
}

export async function generate(root, { from = ['policy.md'], ...options } = {}) {
  const project = await loadProject(root, { mayHaveNoScenarios: true });
  const generation = await generateScenarios(project, {
    from: from.map((file) => join(root, file)),
    count: 40,
    ...options,
  });
  const requests = generation.scenarios
    .filter(({ isDraft }) => !isDraft)
    .flatMap(({ kind, requests: own }) =>
      own.map(({ tool, args, isRefused }) => ({
        kind,
        tool,
        isRefused,
        args,
        loan: loans.find((one) => one.loan_id === args.loan_id),
      })),
    );
  const read = ({ file }) => parse(readFileSync(join(root, file), 'utf8'));
  return { ...generation, requests, read };
}
