// `npm start`: the travel example, with no key and no server.
import { execFileSync, spawnSync } from 'node:child_process';

const STEPS = [
  ['Forty travellers, played live by rules', 'run --no-record'],
  ['One of the conversations that failed, and why', 'show latest last-friday-of-the-month'],
  // Exit 3: a few of this model's replies are no plain yes or no, and with no judge those conversations are unscored.
  ['The same travellers played by SmolLM2-1.7B-Instruct, from its cassettes', 'run --user model --replay', 3],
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
