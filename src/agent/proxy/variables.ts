import { LOOPBACK } from '../../net/route.ts';
import { InputError } from '../../util/errors.ts';
import type { Upstream } from './config.ts';

const OPENAI = ['OPENAI_BASE_URL', 'OPENAI_API_BASE'];
const ANTHROPIC = ['ANTHROPIC_BASE_URL'];

/** The variables that lead to each upstream. One provider's key must never be sent to another. */
export function chooseVariables(upstreams: readonly Upstream[]): string[][] {
  const chosen = upstreams.map(({ base_url, env }) => {
    if (env) return env;
    if (/anthropic/i.test(base_url)) return ANTHROPIC;
    // A server on this machine may speak either API.
    return upstreams.length === 1 && LOOPBACK.test(new URL(base_url).hostname) ? [...OPENAI, ...ANTHROPIC] : OPENAI;
  });
  const twice = chosen.flat().find((name, index, all) => all.indexOf(name) < index);
  if (twice)
    throw new InputError({ field: 'model_proxy', message: `Two addresses would set ${twice}. Give each its env.` });
  return chosen;
}

/** SDKs refuse to start without a key, although a replay needs none. */
export function placeholderKeys(variables: readonly string[]): Record<string, string> {
  const keys = variables.flatMap((name) => /^(\w+)_BASE_URL$/.exec(name)?.[1]?.concat('_API_KEY') ?? []);
  return Object.fromEntries(keys.filter((key) => !process.env[key]).map((key) => [key, 'not-set']));
}
