import { relative } from 'node:path';
import type { Leaf } from '../util/json.ts';
import { isObject } from '../util/json.ts';
import { memo } from '../util/memo.ts';
import { currentProject } from '../util/project-scope.ts';
import { escapeRegExp } from '../util/text.ts';
import { credentialKind, isCredential, looksSecret } from './credential-fields.ts';

export const REMOVED = '[secret]';

/** The label of a credential that is not a password. */
export const SECRET = 'secret';

const SECRET_VARIABLE =
  /(^|_)(KEY|TOKEN|SECRET|CREDENTIALS?)(_|$)|(APIKEY|SECRET|TOKEN|(^|_)(AUTH|COOKIE|JWT|PAT|DSN|WEBHOOK_URL))$|(^|_)APIKEY_/i;
const FORMER_SECRET_VARIABLE = /(^|_)(API_?KEY|KEY|TOKEN|SECRET|PASSWORD|CREDENTIALS?)(_|$)/i;
const PASSWORD_VARIABLE = /PASSWORD|PASSWD|PASSPHRASE|_(PASS|PWD|PW)$/i;
const AUTHORIZATION = /^(?:proxy-)?authorization (?:Basic|Bearer|Token) /i;
const CREDENTIAL_FIELD_IN_JSON = /(?:key|token|secret|credential|cookie|jwt|auth|ization|bearer|session_?id)s?":/i;
const MIN_PASSWORD_LENGTH = 6;
/** In a URL, or in a connection string of the ODBC or libpq kind. */
const EMBEDDED_PASSWORD = /:\/\/[^\s:/@]*:([^\s/]+)@|\b(?:password|pwd|accountkey)=([^\s;&]+)/i;
// Each starts with plain letters and looks behind only after them, which scans several times faster than `\b` first.
// A letter after a backslash is an escape in JSON text, and no part of a word.
const PROVIDER_KEY = String.raw`sk-(?<!(?<!\\)\w...)[\w-]{20,}|AIza[\w-]{35}|gh[pousr]_\w{36}|Bearer [\w.~+/-]{16,}=*`;
const OTHER_TOKENS = [
  String.raw`eyJ(?<!(?<!\\)[\w.-]...)(?:[\w-]{10,}(?:\.[\w-]+){2,4}|[\w.-]{10,}(?=…))`,
  String.raw`[sr]k_(?:live|test)_\w{16,}|whsec_\w{16,}|A[KS]IA[A-Z\d]{16}|xox[abprs]-[\w-]{10,}`,
  String.raw`github_pat_\w{22,}|glpat-[\w-]{20,}|(?:hf|npm|gsk)_[A-Za-z\d]{30,}`,
  String.raw`-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\w\s+/=\\]*(?:-----END [A-Z ]*PRIVATE KEY-----)?`,
];
/** The group is the secret, and ends the match. Messages and docs spell out the word "password" in sample URLs. */
const AFTER_PREFIX = [
  String.raw`://[^\s:/@"]{0,128}:(?!password@|[[⟦]|\d+[?#])([^\s/"]{1,256})(?=@)`,
  String.raw`=(?<=[?&;](?:\w{0,16}[Pp]assword|Pwd|api_?[Kk]ey|(?:access_|auth_|id_|session_)?token|(?:client_)?secret|sig|X-Amz-Signature)=)([\w.~+/%-]{8,}=*)`,
  String.raw`Basic (?<=[Aa]uthorization\W{1,6}Basic )([A-Za-z\d+/]{8,}=*)`,
];
/** Without a header's name, "Basic" is also a word. What follows it has to decode to a name and a password. */
const BARE_BASIC = /Basic ([A-Za-z\d+/]{8,}=*)/g;
const NAME_AND_PASSWORD = /^[ -~]*:[ -~]*$/;

/** Where a private value is in a text, from `start` up to but not including `end`. */
export interface LabelledSpan {
  start: number;
  end: number;
  label: string;
}

/**
 * Whose declared secrets count. What is stored or printed goes without those of the whole `process`, because a module
 * that two projects share may keep the key of either. A digest or a cassette's key depends on its own `project` alone.
 */
export type SecretScope = 'process' | 'project';

interface Declaration {
  /** Undefined for a secret that was declared outside every project, which belongs to them all. */
  project: string | undefined;
  /** The same on every machine. */
  name: string;
  spelling: string;
  /** Whether 0.1.0 would have known it. */
  isFormer: boolean;
}

/** The declarations that hold for one project, prepared for lookup. */
interface KnownSecrets {
  nameBySpelling: Map<string, string>;
  /** Also has the other projects' secrets, as "NAME of ../folder". */
  spellingByName: Map<string, string>;
  formerSpellings: string[];
  keys: RegExp;
  all: RegExp;
}

const declarations = new Map<string, Declaration>();
const knownByProject = new Map<string | undefined, KnownSecrets>();

/** Keeps a value out of everything that the process stores or prints from now on. */
export function declareSecret(value: string | undefined): void {
  if (!value || !looksSecret(value)) return;
  const name = known().nameBySpelling.get(value) ?? Object.keys(process.env).find((key) => process.env[key] === value);
  declare(value, name ?? 'secret', true);
}

export function declareEnvironmentSecrets(variables: NodeJS.ProcessEnv = process.env): void {
  for (const [name, value = ''] of Object.entries(variables).sort()) {
    if (PASSWORD_VARIABLE.test(name) ? isDistinctPassword(value) : SECRET_VARIABLE.test(name) && looksSecret(value)) {
      declare(value, name, FORMER_SECRET_VARIABLE.test(name) && looksSecret(value));
    }
    const [, inUrl, inList = ''] = EMBEDDED_PASSWORD.exec(value) ?? [];
    const password = inUrl ?? inList;
    if (!isDistinctPassword(password)) continue;
    declare(password, `${name} password`);
    const decoded = new URLSearchParams(`p=${password}`).get('p') ?? '';
    if (decoded !== password && isDistinctPassword(decoded)) declare(decoded, `${name} decoded password`);
  }
}

/** One that is a plain word or a short number would be found in ordinary text. */
function isDistinctPassword(value: string): boolean {
  return looksSecret(value) || (value.length >= MIN_PASSWORD_LENGTH && /[a-z]/i.test(value) && /[^a-z]/i.test(value));
}

function declare(value: string, name: string, isFormer = false): void {
  const project = currentProject();
  const spellings = {
    [`${name} in a URL`]: encodeURIComponent(value.toWellFormed()),
    [`${name} in JSON`]: JSON.stringify(value).slice(1, -1),
    [name]: value,
  };
  for (const [label, spelling] of Object.entries(spellings)) {
    const key = JSON.stringify([project, label, spelling, isFormer]);
    // Moved to the end, because the last declaration of a name or a spelling wins.
    declarations.delete(key);
    declarations.set(key, { project, name: label, spelling, isFormer });
  }
  knownByProject.clear();
}

/** Code outside every project may be working on the data of any, so all secrets are its own. */
function known(scope: SecretScope = 'project'): KnownSecrets {
  const current = scope === 'project' ? currentProject() : undefined;
  return memo(knownByProject, current, () => {
    const isOwn = ({ project }: Declaration): boolean => !current || !project || project === current;
    const fullName = (one: Declaration): string =>
      isOwn(one) ? one.name : `${one.name} of ${relative(current ?? '', one.project ?? '')}`;
    const own = [...declarations.values()].filter(isOwn);
    const nameBySpelling = new Map(own.map(({ spelling, name }) => [spelling, name]));
    const keys = anyOf(nameBySpelling.keys(), PROVIDER_KEY);
    return {
      nameBySpelling,
      spellingByName: new Map([...declarations.values()].map((one) => [fullName(one), one.spelling])),
      formerSpellings: own.flatMap(({ spelling, isFormer }) => (isFormer ? spelling : [])),
      keys,
      all: new RegExp([keys.source, ...OTHER_TOKENS, ...AFTER_PREFIX].join('|'), 'g'),
    };
  });
}

/** Matches the longest of the spellings, or else the pattern. */
function anyOf(spellings: Iterable<string>, pattern: string): RegExp {
  const longestFirst = [...spellings].sort((a, b) => b.length - a.length);
  return new RegExp([...longestFirst.map(escapeRegExp), pattern].join('|'), 'g');
}

/** Matches the declared secrets that 0.1.0 would have known, or else `pattern`. */
export function formerSecrets(pattern: string): RegExp {
  return anyOf(known().formerSpellings, pattern);
}

export function hasSecret(text: string): boolean {
  return text.search(known('process').all) >= 0 || findBareBasic(text).length > 0;
}

/** The declared secrets in a text, and whatever has the form of a credential. */
export function findSecrets(text: string, scope: SecretScope = 'process'): LabelledSpan[] {
  const { all } = known(scope);
  const basic = findBareBasic(text);
  if (text.search(all) < 0) return basic;
  const spans = [...text.matchAll(all)].map(({ index, 0: whole, 1: inUrl, 2: inQuery, 3: inHeader }) => {
    const end = index + whole.length;
    return { start: end - (inUrl ?? inQuery ?? inHeader ?? whole).length, end, label: SECRET };
  });
  const more = basic.filter((one) => !spans.some(({ start, end }) => start < one.end && one.start < end));
  return [...spans, ...more].sort((a, b) => a.start - b.start);
}

function findBareBasic(text: string): LabelledSpan[] {
  if (!text.includes('Basic ')) return [];
  return [...text.matchAll(BARE_BASIC)].flatMap(({ index, 0: whole, 1: encoded = '' }) => {
    const end = index + whole.length;
    const isCredentials = NAME_AND_PASSWORD.test(Buffer.from(encoded, 'base64').toString('latin1'));
    return isCredentials ? { start: end - encoded.length, end, label: SECRET } : [];
  });
}

/** The name of a declared secret, by which `secretNamed` gives it back. */
export function nameOfSecret(value: string): string | undefined {
  const name = known().nameBySpelling.get(value);
  return name !== undefined && secretNamed(name) === value ? name : undefined;
}

/** The same for a secret of another project, which `secretNamed` gives back only while that project is loaded too. */
export function nameOfForeignSecret(value: string): string | undefined {
  return [...known().spellingByName].findLast(([, spelling]) => spelling === value)?.[0];
}

export function secretNamed(name: string): string | undefined {
  return known().spellingByName.get(name);
}

export function withoutSecrets(text: string, scope?: SecretScope): string {
  return replaceSpans(text, findSecrets(text, scope), () => REMOVED);
}

/** The spans are in order, and do not overlap. */
export function replaceSpans(text: string, spans: LabelledSpan[], replace: (span: LabelledSpan) => Leaf): string {
  let [kept, from] = ['', 0];
  for (const span of spans) {
    kept += text.slice(from, span.start) + replace(span);
    from = span.end;
  }
  return kept + text.slice(from);
}

/** For cassettes' keys, which must not change when more forms of credential become known. */
export function withoutApiKeys(text: string): string {
  return text.replace(known().keys, REMOVED);
}

/** For digests, which a new API key must not change. A `possible` credential stays, so that real edits to it count. */
export function withoutKeys(value: unknown): unknown {
  const isKey = (field: string, text: string): boolean =>
    credentialKind(field) === 'certain' || AUTHORIZATION.test(`${field} ${text}`);
  return JSON.parse(stringifyWithout(value, isKey, 'project'));
}

/** `JSON.stringify` for anything that reaches a file or a screen, and is not read back as data. */
export function stringifySafely(value: unknown, indent?: number, scope: SecretScope = 'process'): string {
  return stringifyWithout(value, isCredential, scope, indent);
}

function stringifyWithout(
  value: unknown,
  isSecret: (field: string, text: string) => boolean,
  scope: SecretScope,
  indent?: number,
): string {
  const text = JSON.stringify(value, null, indent);
  if (!hasSecret(text) && !CREDENTIAL_FIELD_IN_JSON.test(text)) return text;
  const remove = (key: string, item: unknown): unknown => {
    if (isObject(item) && Object.keys(item).some(hasSecret)) {
      return Object.fromEntries(Object.entries(item).map(([name, inner]) => [withoutSecrets(name, scope), inner]));
    }
    // A cassette's placeholder has replaced the value already.
    if (typeof item !== 'string' || /^⟦[^⟦⟧]+⟧$/.test(item)) return item;
    // Runs and baselines are joined by ids, which may happen to hold the value of a variable such as PROJECT_KEY.
    if ((key === 'id' || key === 'scenario') && item.search(PROVIDER_KEY) < 0) return item;
    return isSecret(key, item) ? REMOVED : withoutSecrets(item, scope);
  };
  return JSON.stringify(value, remove, indent);
}
