// Model calls, tokens and waiting for one suite with prose goals, in Sparring and its peers, the agent's calls included.
// It takes PEERS and PEERS_FOLDER as peers.mjs does.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PEERS, sparring } from '../costs/contenders.mjs';
import { scenarios } from '../costs/suite.mjs';
import { BENCH, counted, seconds } from '../harness.mjs';
import { runConfined } from '../peers/confined.mjs';
import { commonNode, failed, installPeers } from '../peers/install.mjs';

const COUNT = scenarios.length;
const SERVER_FLAGS = `--latency 200 --answers ${join(BENCH, 'costs/model.mjs')}`;
const PROMPT = readFileSync(join(BENCH, 'costs/prompts/refunds.md'), 'utf8');
/** They play one conversation at a time and mostly wait, so they run while the others are measured. */
const SERIAL = ['scenario', 'openevals'];

/** Each has the refund specialist's prompt, and how many scenarios then fail. */
const UNCHANGED = { prompt: PROMPT, failures: 0 };
const REWORDED = { prompt: PROMPT.replace('Postage for the return is free.', 'We pay the postage.'), failures: 0 };
const BROKEN = { prompt: PROMPT.replace('30 days', '3 days'), failures: 6 };
const ONE_BROKEN = { prompt: PROMPT.replace('30 days', '25 days'), failures: 1 };

/** Throws unless the contender's verdicts are the right ones, so that no saving comes from a stale answer. */
async function measure(driver, { prompt, failures }, settings, ...args) {
  writeFileSync(join(driver.cwd, 'prompts/refunds.md'), prompt);
  const command = [...driver.command, ...args];
  const options = { ...settings, serverFlags: SERVER_FLAGS, limit: 180 };
  const { seconds, code, stats, stderr } = await runConfined({ ...driver, command }, options);
  const passed = driver.passed(stderr);
  if (passed !== COUNT - failures) throw new Error(`it passed ${passed}, not ${COUNT - failures}\n${stderr}`);
  const roles = stats.roles ?? {};
  const total = (field) => Object.values(roles).reduce((sum, role) => sum + role[field], 0);
  return { seconds, code, roles, calls: total('calls'), tokens: total('tokens') };
}

async function measureReruns(driver, settings) {
  return {
    first: await measure(driver, UNCHANGED, settings),
    unchanged: await measure(driver, UNCHANGED, settings),
    reworded: await measure(driver, REWORDED, settings),
  };
}

async function measurePeer({ name, folder, failure }, node) {
  if (failure) return { name, failure };
  const driver = PEERS[name](folder);
  return {
    name,
    ...(await measureReruns(driver, { node })),
    broken: await measure(driver, BROKEN, { node }),
    atOnce: await measure(PEERS[name](folder, COUNT), UNCHANGED, { node, concurrency: COUNT }),
  };
}

async function measureSparring(node) {
  const driver = sparring();
  async function checkPullRequest(change) {
    // A pull request has the cassettes and the baseline, and nothing that git ignores.
    rmSync(join(driver.cwd, '.sparring'), { recursive: true });
    const cost = await measure(driver, change, { node }, '--against', 'main.json', '--no-record');
    if (cost.code !== 1) throw new Error(`Sparring exited with ${cost.code} on a regression.`);
    return cost;
  }
  return {
    ...(await measureReruns(driver, { node })),
    baseline: await measure(driver, UNCHANGED, { node }, '--save-baseline', 'main.json'),
    broken: await checkPullRequest(BROKEN),
    oneBroken: await checkPullRequest(ONE_BROKEN),
    atOnce: await measure(sparring({ late_wait_seconds: 0 }), UNCHANGED, { node }),
  };
}

const describe = (cost) => `${counted(cost.calls, 'call')}, ${counted(cost.tokens, 'token')}, ${seconds(cost.seconds)}`;
const describeRoles = ({ roles }) =>
  Object.entries(roles)
    .map(([role, { calls, tokens }]) => `${role} ${calls} and ${tokens.toLocaleString('en')}`)
    .join(', ');

export default async function costs() {
  const node = await commonNode();
  const installed = await installPeers(Object.keys(PEERS));
  const start = (peer) => measurePeer(peer, node).catch((error) => failed(peer.name, error));
  const serial = installed.filter(({ name }) => SERIAL.includes(name)).map(start);
  const peers = [];
  for (const peer of installed) if (!SERIAL.includes(peer.name)) peers.push(await start(peer));
  const ours = await measureSparring(node);
  peers.push(...(await Promise.all(serial)));

  const finished = peers.filter(({ failure }) => !failure);
  const best = (step, field) => Math.min(...finished.map((peer) => peer[step][field]));
  function row(workload, step, target, isMet, format = describe) {
    const others = peers.flatMap(({ name, failure, [step]: cost }) =>
      failure ? `${name} not measured (${failure})` : cost ? `${name} ${format(cost)}` : [],
    );
    const measured = [`**${format(ours[step])}**`, ...others].join('; ');
    return { workload, measured, target, met: finished.length > 0 ? isMet : undefined };
  }
  const isWithin = (step, field, share) => ours[step][field] <= share * best(step, field);
  return [
    row(`${COUNT} prose goals, first run`, 'first', "half the best peer's time", isWithin('first', 'seconds', 0.5)),
    row('Its calls and tokens', 'first', 'no more tokens', isWithin('first', 'tokens', 1), describeRoles),
    row('An unchanged rerun', 'unchanged', "a tenth of the best peer's calls", isWithin('unchanged', 'calls', 0.1)),
    row("After a change to one line of one specialist's prompt", 'reworded'),
    row('A pull request that breaks six scenarios', 'broken'),
    row('A pull request that breaks one, which reruns confirm', 'oneBroken'),
    row('Saving the baseline', 'baseline'),
    row('The first run with every conversation at once, and no wait for late calls', 'atOnce'),
  ];
}
