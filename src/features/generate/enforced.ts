import { listFields } from '../../check/fields.ts';
import type { Rule } from '../policy/index.ts';
import type { Context } from './context.ts';
import { listNamed } from './links.ts';
import type { Action } from './samples.ts';
import { countShared, stemsOf } from './words.ts';

/** A fixture checks values. It cannot know what the agent is told to do, or not to do. */
const COMMANDS = /^(?:never|always|do not|don't|whenever|otherwise|you (?:must not|must never|may not|cannot))\b/i;
const ONLY_ONCE = /\bcan only be \w+ once(?: per \w+)?\.?$/i;
const DESCRIBES_EFFECT = /\bstatus will be\b|\bwill change the (?:\w+ )?status\b/i;

/**
 * For a fixture that turns some calls down, the rules that it is taken to apply itself: those about its arguments, its
 * errors, the parts of its record or its effects. Any other, such as "Cancelling is paused", is not.
 */
export function listEnforced(action: Action, rules: readonly Rule[], context: Context): Rule[] {
  const { spec, samples, table } = action;
  const errors = new Set(samples.flatMap(({ call }) => call.error ?? []));
  if (errors.size === 0) return [];
  // These name the action itself, so every rule about it has them.
  const values = table?.categories.flatMap((category) => category.values) ?? [];
  const own = stemsOf(`${spec.name} ${table?.noun} ${context.records.customers?.noun} ${values.join(' ')} id`);
  const wordsOf = (texts: readonly string[]): string[] =>
    stemsOf(texts.join(' ')).filter((word) => !own.includes(word));
  const checked = wordsOf([...spec.required.map(([name]) => name), ...errors]);
  const record = samples[0]?.subject?.value ?? {};
  const parts = wordsOf([...Object.keys(record), ...listFields(record).map(({ name }) => name)]);

  let effect: Rule | undefined;
  const inEffects = new Set<Rule>();
  for (const rule of context.rules) {
    const goesOn = effect?.file === rule.file && effect.line === rule.line;
    if (DESCRIBES_EFFECT.test(rule.text)) effect = rule;
    else if (!goesOn || (!/\b(?:will|confirm)\b/i.test(rule.text) && listNamed(rule.text, [spec]).length > 0)) continue;
    inEffects.add(rule);
  }
  return rules.filter((rule) => {
    const words = stemsOf(rule.text);
    const isAboutValues = countShared(words, checked) > 0 || countShared(words, parts) > 1;
    return !COMMANDS.test(rule.text) && (isAboutValues || inEffects.has(rule) || ONLY_ONCE.test(rule.text));
  });
}
