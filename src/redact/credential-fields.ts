const CERTAIN =
  /(?:^|_)(?:api_?key|(?:access|refresh|auth|id|session|bearer|api|csrf)_?token|(?:client|api)_?secret|(?:private|secret|access)_?key)$/;
/** These also name ordinary data, such as a payment's authorization code or a currency token. */
const POSSIBLE = /(?:^|_)(?:token|secret|credential|cookie|jwt|authorization|auth|bearer|session_?(?:id|key))s?$/;
const POSITION_TOKEN = /(?:page|next|previous|continuation|pagination|cursor|sync)_token$/;
const PASSWORD =
  /(?:password|passwd|passphrase|passcode)(?:_?(?:hash|confirmation))?$|(?:^|_)(?:pwd|pin|cvv|cvc)$|^(?:db_)?pass$/;
/** Shorter values are words such as "true", which would be removed from every message. */
const MIN_REQUEST_SECRET_LENGTH = 6;
const MAX_CACHED_NAMES = 10_000;

/** A `password` is typed by a person, and may be short. A `possible` credential is one only if it `looksSecret`. */
export type CredentialKind = 'password' | 'certain' | 'possible';

const kinds = new Map<string, CredentialKind | undefined>();

/** What a field's name says of its value, in snake, kebab or camel case. */
export function credentialKind(field: string): CredentialKind | undefined {
  if (kinds.has(field)) return kinds.get(field);
  if (kinds.size > MAX_CACHED_NAMES) kinds.clear();
  const name = field.replace(/(?<=[a-z\d])(?=[A-Z])|[-. ]/g, '_').toLowerCase();
  const isPossible = POSSIBLE.test(name) && !POSITION_TOKEN.test(name);
  const kind = PASSWORD.test(name) ? 'password' : CERTAIN.test(name) ? 'certain' : isPossible ? 'possible' : undefined;
  kinds.set(field, kind);
  return kind;
}

/** Short values and plain words, such as "unused" or "approved", occur in ordinary text too. */
export function looksSecret(value: string): boolean {
  return value.length >= 8 && !/^[a-z]{8,11}$/i.test(value);
}

export function isCredential(field: string, value: string): boolean {
  const kind = credentialKind(field);
  return kind === 'certain' || (kind === 'possible' && looksSecret(value));
}

/** The values of headers or query parameters, also without a scheme such as "Bearer", as a server may echo them. */
export function requestSecrets(entries: readonly (readonly [name: string, value: string])[]): string[] {
  return entries
    .flatMap(([, value]) => [value, value.replace(/^\w+ /, '')])
    .filter((secret) => secret.length >= MIN_REQUEST_SECRET_LENGTH);
}
