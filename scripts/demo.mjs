// `npm start`: the examples, with no key and no server.
import { execFileSync, spawnSync } from 'node:child_process';

const STEPS = [
  ['Forty travellers, played live by rules', 'run --no-record'],
  ['One of the conversations that failed, and why', 'show latest last-friday-of-the-month'],
  ['The same travellers played by Granite 3.3 2B, from its cassettes', 'run --user model --replay'],
  // Exit 3: the model cannot decide one of the goals.
  ['Twelve customers with prose goals, played and judged by it', 'run --replay --project ../support-desk', 3],
  ['Is the agent worse when it remembers only its last three turns?', 'compare --systems --no-record'],
];

execFileSync(process.execPath, ['scripts/build.mjs'], { stdio: 'inherit' });
for (const [title, command, expected = 0] of STEPS) {
  console.log(`\n── ${title}\n$ sparring ${command}\n`);
  const { status } = spawnSync(process.execPath, ['../../dist/cli.js', ...command.split(' ')], {
    cwd: 'examples/travel',
    stdio: 'inherit',
  });
  if (status !== expected) process.exit(status || 1);
}
