import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { buildSync } from 'esbuild';
import { expect, it } from 'vitest';
import { folderWith } from '../support/folders.ts';

/** Runs a script in plain Node, because the test runner would answer the imports itself. */
function run(files, script) {
  const folder = folderWith(files);
  mkdirSync(join(folder, 'loader'));
  symlinkSync(resolve('node_modules'), join(folder, 'loader/node_modules'), 'junction');
  const outfile = join(folder, 'loader/module.mjs');
  buildSync({ entryPoints: ['src/config/module.ts'], outfile, bundle: true, format: 'esm', packages: 'external' });
  const source = `import { importModule as load } from './loader/module.mjs';
    console.log(JSON.stringify(await (async () => { ${script} })()));`;
  const options = { cwd: folder, encoding: 'utf8', stdio: 'pipe' };
  return JSON.parse(execFileSync(process.execPath, ['--input-type=module', '-e', source], options));
}

it('shares TypeScript between JavaScript and TypeScript importers, also where Node could load it itself', () => {
  const files = {
    'db.ts': 'export const db: object = {};',
    'agent.mjs': "export { db } from './db.ts';",
    'inner.mjs': "export { db } from './db.ts';",
    'hooks.ts': "export { db } from './inner.mjs';",
    'tools.ts': "export { db } from './db.ts';",
  };
  const script = `const loaded = [await load('agent.mjs'), await load('hooks.ts'), await load('tools.ts')];
    return loaded.map(({ db }) => db !== undefined && db === loaded[2].db);`;
  expect(run(files, script)).toEqual([true, true, true]);
});

it('loads an existing app as it is, with one instance of each module', () => {
  const files = {
    'tsconfig.json': { compilerOptions: { baseUrl: '.', paths: { '@/*': ['src/*'] } } },
    'src/db.ts': 'await new Promise((done) => setTimeout(done, 20));\nexport const db: object = {};',
    'src/plain.js': 'export const plain = {};',
    'agent.ts': "export { db } from '@/db'; export { plain } from './src/plain'; export default 'agent';",
    'tools.ts': "export { db } from './src/db.js';",
    'hooks.mjs': "export { db } from './src/db';",
    'checks.js': "export { plain } from './src/plain.js';",
  };
  const script = `const names = ['agent.ts', 'tools.ts', 'hooks.mjs', 'checks.js'];
    const [agent, tools, hooks, checks] = await Promise.all(names.map((name) => load(name)));
    return [agent.default, 'default' in tools, agent.db === tools.db, agent.db === hooks.db, agent.plain === checks.plain];`;
  expect(run(files, script)).toEqual(['agent', false, true, true, true]);
});

it('gives the exports of CommonJS and of plain modules', () => {
  const files = {
    'object.cjs': 'module.exports = { talk() { return 1; } };',
    'function.js': 'module.exports = () => 2;',
    'compiled.cjs': "Object.defineProperty(exports, '__esModule', { value: true }); exports.default = () => 3;",
    'typed.cts': 'module.exports = (): number => 4;',
    'plain.mjs': 'export default () => 5;',
  };
  const script = `const results = [(await load('object.cjs')).talk()];
    for (const name of ['function.js', 'compiled.cjs', 'typed.cts', 'plain.mjs']) results.push((await load(name)).default());
    return results;`;
  expect(run(files, script)).toEqual([1, 2, 3, 4, 5]);
});

it('names the file and line of a load error', () => {
  const files = {
    'syntax.ts': 'const a = 1;\nconst b = ;',
    'syntax.mjs': 'const a = 1;\nconst b = ;',
    'throws.ts': "interface A {\n  a: 1;\n}\nthrow new Error('no key');",
    'outer.mjs': "import './inner.mjs';",
    'inner.mjs': "\n\nthrow new Error('no key');",
    'missing.ts': "\nimport './absent';",
  };
  const script = `const names = ['syntax.ts', 'syntax.mjs', 'throws.ts', 'outer.mjs', 'missing.ts', 'absent.ts'];
    return Promise.all(names.map((name) => load(name).catch((error) => error.name + ' ' + error.message)));`;
  expect(run(files, script)).toEqual([
    expect.stringMatching(/^InputError syntax.ts:2: .*Unexpected token/),
    expect.stringMatching(/^InputError syntax.mjs:2: .*Unexpected token/),
    expect.stringMatching(/^InputError throws.ts:4: .*no key/),
    expect.stringMatching(/inner.mjs:3: outer.mjs failed to load: no key/),
    expect.stringMatching(/^InputError missing.ts:2: .*Cannot find module '.\/absent'/),
    'InputError absent.ts: There is no such file.',
  ]);
});
