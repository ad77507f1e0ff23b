import { isObject } from './json.ts';

export const REMOVED = '[secret]';
const SECRET_VARIABLE = /(^|_)(API_?KEY|KEY|TOKEN|SECRET|PASSWORD|CREDENTIALS?)(_|$)/i;
// Each starts with plain letters and looks behind only after them, which scans several times faster than `\b` first.
const WELL_KNOWN_KEY = String.raw`sk-(?<!\w...)[\w-]{20,}|AIza[\w-]{35}|gh[pousr]_\w{36}|Bearer [\w.~+/-]{16,}=*`;
const CREDENTIAL_FIELDS = 'api[_-]?key|x-api-key|authorization|(?:access|refresh|auth)[_-]?token|client[_-]?secret';

export const CREDENTIAL_FIELD = new RegExp(`^(?:${CREDENTIAL_FIELDS})$`, 'i');
const MENTIONS_CREDENTIAL_FIELD = new RegExp(`"(?:${CREDENTIAL_FIELDS})":`, 'i');

// One list for the process, because a key must stay out of every file and message, whoever writes it.
const secrets = new Set<string>();
let anySecret = new RegExp(WELL_KNOWN_KEY, 'g');

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** Keeps a value out of everything stored or printed from now on. */
export function declareSecret(value: string | undefined): void {
  // Placeholders such as "unused" or "password" are ordinary words, and removing them would damage conversations.
  if (!value || value.length < 8 || /^[a-z]{8,11}$/i.test(value) || secrets.has(value)) return;
  secrets.add(value);
  const spellings = [...secrets].flatMap((secret) => [
    secret,
    JSON.stringify(secret).slice(1, -1),
    encodeURIComponent(secret),
  ]);
  const longestFirst = [...new Set(spellings)].sort((a, b) => b.length - a.length);
  anySecret = new RegExp([...longestFirst.map(escapeRegExp), WELL_KNOWN_KEY].join('|'), 'g');
}

export function declareEnvironmentSecrets(): void {
  for (const [name, value] of Object.entries(process.env)) if (SECRET_VARIABLE.test(name)) declareSecret(value);
}

export function withoutSecrets(text: string): string {
  return text.replace(anySecret, REMOVED);
}

/** `JSON.stringify` for anything that reaches a file or a screen. */
export function stringifySafely(value: unknown, indent?: number): string {
  const text = JSON.stringify(value, null, indent);
  if (text.search(anySecret) < 0 && !MENTIONS_CREDENTIAL_FIELD.test(text)) return text;
  const remove = (key: string, item: unknown): unknown => {
    if (isObject(item) && Object.keys(item).some((name) => name.search(anySecret) >= 0)) {
      return Object.fromEntries(Object.entries(item).map(([name, inner]) => [withoutSecrets(name), inner]));
    }
    // A cassette's placeholder has replaced the value already.
    if (typeof item !== 'string' || item === '⟦secret⟧') return item;
    return CREDENTIAL_FIELD.test(key) ? REMOVED : withoutSecrets(item);
  };
  return JSON.stringify(value, remove, indent);
}
