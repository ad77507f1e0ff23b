import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';

const NAMED = /^(import|export) \{([^}]*)\} from '(\.[^']*)';/gm;

/**
 * A module's source, with each import from a feature's index.ts pointed at the file that defines the name.
 * esbuild loads all that an index exports with any one name of it, so `run` would start every feature that it touches.
 */
export function withDirectImports(path) {
  return readFileSync(path, 'utf8').replace(NAMED, (statement, keyword, names, from) => {
    if (!from.endsWith('/index.ts')) return statement;
    const index = resolve(dirname(path), from);
    const exported = [...readFileSync(index, 'utf8').matchAll(NAMED)];
    const direct = valuesIn(names).map((item) => {
      const [name] = item.split(' ');
      const [, , , file = index] = exported.find(([, , list]) => valuesIn(list).includes(name)) ?? [];
      return `${keyword} { ${item} } from ${JSON.stringify(resolve(dirname(index), file))};`;
    });
    return direct.join('');
  });
}

function valuesIn(list) {
  return list
    .split(',')
    .map((item) => item.trim())
    .filter((item) => item !== '' && !item.startsWith('type '));
}
