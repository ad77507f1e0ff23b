// Writes biome.layers.json. A folder of src/ may import only those before it. Commands may import any feature.
import { writeFileSync } from 'node:fs';

const ENGINE = `util redact watchdog net config source stats format scenario record wire model cassette tools check judge user
  agent engine store project run command`;
const FEATURES = `metrics cost labels summary runs cassettes noise compare plan gate baseline ci-report simulated-users audit
  policy lint vary import derive scenario-import generate pin fork chat watch init shards queue`;

const [engine, features] = [ENGINE, FEATURES].map((names) => names.split(/\s+/));
const fronts = ['viewer', 'cli'];

const anyOf = (folders) => folders.map((folder) => `../**/${folder}/**`);

function rule(includes, forbidden) {
  const patterns = [
    { group: forbidden, message: 'A folder imports only those before it in scripts/layers.mjs.' },
    { group: [...anyOf(features), '!**/index.ts', '!**/*command.ts'], message: "Import from the feature's index.ts." },
  ];
  return { includes, linter: { rules: { style: { noRestrictedImports: { level: 'error', options: { patterns } } } } } };
}

const overrides = [
  ...engine.map((name, at) => rule([`src/${name}/**`], anyOf([...engine.slice(at + 1), 'features', ...fronts]))),
  ...features.map((name, at) =>
    rule([`src/features/${name}/**`, '!**/*command.ts'], anyOf([...features.slice(at + 1), ...fronts])),
  ),
  rule(['src/features/**/*command.ts'], anyOf(fronts)),
  rule(['src/viewer/**'], anyOf(['cli'])),
  rule(['src/cli/**'], []),
];
writeFileSync(
  'biome.layers.json',
  `{ "overrides": [\n${overrides.map((one) => JSON.stringify(one)).join(',\n')}\n] }\n`,
);
