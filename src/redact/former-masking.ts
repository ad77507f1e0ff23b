import { isObject } from '../util/json.ts';
import { formerSecrets } from './secrets.ts';

// How 0.1.0 masked what it digested. Stored digests, label ids and cassette keys depend on it, so it must never change.

export const FORMER_CREDENTIAL_FIELD =
  /^(?:api[_-]?key|x-api-key|authorization|(?:access|refresh|auth)[_-]?token|client[_-]?secret)$/i;
const WELL_KNOWN_KEY = String.raw`sk-(?<!\w...)[\w-]{20,}|AIza[\w-]{35}|gh[pousr]_\w{36}|Bearer [\w.~+/-]{16,}=*`;

export function formerlyMasked<Value>(value: Value): Value {
  const secrets = formerSecrets(WELL_KNOWN_KEY);
  const remove = (key: string, item: unknown): unknown => {
    if (isObject(item)) {
      return Object.fromEntries(
        Object.entries(item).map(([name, inner]) => [name.replace(secrets, '[secret]'), inner]),
      );
    }
    if (typeof item !== 'string' || item === '⟦secret⟧') return item;
    return FORMER_CREDENTIAL_FIELD.test(key) ? '[secret]' : item.replace(secrets, '[secret]');
  };
  return JSON.parse(JSON.stringify(value, remove));
}
