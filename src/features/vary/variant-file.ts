import { existsSync, readFileSync } from 'node:fs';
import type { Scenario } from '../../scenario/scenario.ts';
import { scenarioToYaml } from '../../scenario/to-yaml.ts';
import { digestText } from '../../util/digest.ts';

const HEADER =
  /^# Written by `sparring scenarios vary` \(seed (\d+), (\w+)\)\. Once edited, it is never overwritten\.\n/;
const PLAIN_NAME = /^[a-z0-9][a-z0-9_-]{0,119}$/;

/** Any other id gets a digest, so that none can leave the folder or collide where letter case is ignored. */
export function variantFileName(id: string): string {
  if (PLAIN_NAME.test(id)) return `${id}.yaml`;
  return `${id.replace(/[^\w-]+/g, '_').slice(0, 100)}.${digestText(id).slice(0, 8)}.yaml`;
}

export function fileTextOf(variant: Scenario, seed: number): string {
  const body = scenarioToYaml(variant);
  return `# Written by \`sparring scenarios vary\` (seed ${seed}, ${digestText(body)}). Once edited, it is never overwritten.\n${body}`;
}

/** Undefined when there is no such file. Line ends are git's doing, and no edit. */
export function readVariantFile(path: string): { text: string; seed: number; isEdited: boolean } | undefined {
  if (!existsSync(path)) return undefined;
  const text = readFileSync(path, 'utf8').replaceAll('\r\n', '\n');
  const [header = '', seed = '0', digest] = HEADER.exec(text) ?? [];
  return { text, seed: Number(seed), isEdited: digest !== digestText(text.slice(header.length)) };
}
