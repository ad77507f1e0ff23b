// Sparring beside the floor and its peers: all on one Node, each confined to loopback by peers/with-server.sh.
//   PEERS=openevals,promptfoo   only these peers
//   N=20                        fewer scenarios, to try it out
//   LIMIT=600                   seconds after which a peer is stopped, and reported as slower than that
//   PEERS_FOLDER=path           where peers are installed and kept (default: in the system's temporary folder)
import { execFileSync } from 'node:child_process';
import { counted, mebibytes, median, seconds, times } from '../harness.mjs';
import { timeConfined } from '../peers/confined.mjs';
import { floor, PEERS, replayOf, sparring } from '../peers/drivers.mjs';
import { commonNode, failed, installPeers } from '../peers/install.mjs';

const COUNT = Number(process.env.N ?? 2000);
const limitOr = (limit) => Number(process.env.LIMIT ?? limit);
const BUSY = { count: COUNT, concurrency: 32, limit: limitOr(75), rounds: 3, peerRounds: 1 };
const COLD = { count: 1, limit: limitOr(30), rounds: 7, peerRounds: 3 };
const SLOW = {
  count: Math.min(40, COUNT),
  latency: 200,
  isDefault: true,
  limit: limitOr(30),
  rounds: 3,
  peerRounds: 1,
};

async function finished(driver, workload) {
  const timing = await timeConfined(driver, { ...workload, limit: 600 });
  if (timing.stoppedAt !== undefined) throw new Error(`${driver.command.join(' ')} did not finish.`);
  return timing;
}

async function race(peers, workload) {
  const base = await median(workload.rounds, () => finished(floor(workload), workload));
  const ours = await median(workload.rounds, async () => {
    const driver = sparring(workload);
    return { ...(await finished(driver, workload)), driver };
  });
  const others = [];
  for (const { name, folder, failure } of peers) {
    const timing = () => median(workload.peerRounds, () => timeConfined(PEERS[name](folder, workload), workload));
    others.push(failure ? { name, failure } : { name, ...(await timing().catch((error) => failed(name, error))) });
  }
  const [fastest] = others.filter((peer) => peer.mebibytes).sort((a, b) => a.seconds - b.seconds);
  return { base, ours, others, fastest };
}

function describe({ name, failure, stoppedAt, ...timing }, field, format) {
  if (failure) return `${name} not measured (${failure})`;
  if (stoppedAt === undefined) return `${name} ${format(timing[field])}`;
  return `${name} stopped after ${seconds(timing.seconds)}, ${Math.floor(stoppedAt * 100)}% done`;
}

/** Met when the fastest peer takes at least `factor` times what Sparring does. */
function row(workload, target, factor, { base, ours, others, fastest }, field = 'seconds') {
  const format = field === 'seconds' ? seconds : mebibytes;
  const lead = fastest && fastest[field] / ours[field];
  const parts = [
    `**${format(ours[field])}**`,
    fastest ? `${describe(fastest, field, format)} (${times(lead)} Sparring's)` : 'no peer finished',
    ...others.filter((peer) => peer !== fastest).map((peer) => describe(peer, field, format)),
    base && `floor ${format(base[field])} (Sparring: ${times(ours[field] / base[field])})`,
  ];
  return { workload, measured: parts.filter(Boolean).join('; '), target, met: fastest && lead >= factor };
}

export default async function peers() {
  const node = await commonNode().catch((error) => failed('node', error) && process.execPath);
  // Before anything is installed: without confinement, nothing is run.
  await finished(floor(COLD), { ...COLD, node });
  const installed = await installPeers(Object.keys(PEERS));
  const busy = await race(installed, { ...BUSY, node });
  const replayed = await median(BUSY.rounds, () => finished(replayOf(busy.ours.driver), { ...BUSY, node }));
  const cold = await race(installed, { ...COLD, node });
  const slow = await race(installed, { ...SLOW, node });

  const on = `Node ${execFileSync(node, ['--print', 'process.versions.node'], { encoding: 'utf8' }).trim()}`;
  const many = counted(COUNT, 'scenario');
  const defaults = row(
    `${counted(SLOW.count, 'scenario')} at 200 ms, default settings, ${on}`,
    'within 1.5× the floor, and 2× faster than the fastest peer',
    2,
    slow,
  );
  return [
    row(`${many}, no latency, 32 at once, ${on}`, '5× faster than the fastest peer', 5, busy),
    row('The same, peak memory', "half the fastest peer's", 2, busy, 'mebibytes'),
    row(`One scenario, cold start, ${on}`, '2× faster than the fastest peer', 2, cold),
    { ...defaults, met: slow.ours.seconds <= 1.5 * slow.base.seconds && defaults.met },
    row(`${many} replayed, ${on}`, "10× faster than the fastest peer's live run", 10, {
      ours: replayed,
      others: [],
      fastest: busy.fastest,
    }),
  ];
}
