import { realpathSync } from 'node:fs';
import { basename, relative, sep } from 'node:path';
import { agentModule, readDigestInputs, type SystemConfig } from '../agent/config.ts';
import type { Document } from '../config/document.ts';
import { resolveReference } from '../config/module.ts';
import { stringifySafely, withoutKeys } from '../redact/secrets.ts';
import { type Code, formerSourceDigest, identifyCode } from '../source/code.ts';
import { fileDigest } from '../source/file-digest.ts';
import type { PartSources } from '../store/sources.ts';
import { digest, digestText } from '../util/digest.ts';
import { isObject, type JsonObject } from '../util/json.ts';
import { withVariables } from './environment.ts';

/** Paths in the agent's entry that do not change the agent, such as its model's address, timeouts and retries. */
const NO_PART_OF_AGENT =
  /^(?:name|versions|simulated_user|timeout_seconds|replay_model|model\.(?!(?:provider|model|temperature|top_p|seed|max_tokens|thinking|extra_body|max_steps|system_prompt\w*)\b)\w+)(?:\.|$)/;

/** What identifies the agent, the fixtures or the checks before they run. */
export interface Identity {
  digest: string;
  code: Code;
  sources: PartSources;
}

/** A file's name in `Sources`, which is the same on every machine. */
export function sourceName(realRoot: string, path: string): string {
  return relative(realRoot, path).replaceAll(sep, '/').normalize();
}

export function checksIdentity(root: string, entries: string[], settings: unknown[]): Identity {
  const code = identifyCode(entries);
  const former = digest([formerSourceDigest(entries), ...settings]);
  return identity(root, code, digest([code.digest, ...settings]), former);
}

export function fixturesIdentity(root: string, entries: string[], initialState: JsonObject, hooks?: unknown): Identity {
  const code = identifyCode(entries);
  const state = JSON.stringify(initialState);
  const declared = hooks === undefined ? [] : [hooks];
  const former = digest([formerSourceDigest(entries), state, ...declared]);
  // Text in the state may come from files, whose line ends depend on the checkout.
  return identity(root, code, digest([code.digest, state.replaceAll('\\r\\n', '\\n'), ...declared]), former);
}

/** Changes when the agent may have, as far as its settings and its code show. A new API key does not change it. */
export function agentIdentity(config: SystemConfig, root: string): Identity {
  const reference = agentModule(config);
  const entries = reference ? [resolveReference(reference, root).file] : [];
  const code = identifyCode(entries);
  const { shared, parts, formerParts = parts, files = [] } = readDigestInputs(config, root);
  for (const file of files.map((path) => realpathSync(path))) code.files.set(file, fileDigest(file));
  const current = digest([withoutKeys(shared), ...(parts ?? [code.digest])]);
  const former = digest([shared, ...(formerParts ?? [reference && formerSourceDigest(entries)])]);
  const found = identity(root, code, current, former);
  if (code.packages.size > 0) found.sources.packages = Object.fromEntries(code.packages);
  return found;
}

function identity(root: string, code: Code, digest: string, former: string): Identity {
  const realRoot = realpathSync(root);
  const files = [...code.files].map(([path, digest]) => [sourceName(realRoot, path), digest]);
  return { digest, code, sources: { former, code: files.length > 0 ? Object.fromEntries(files) : undefined } };
}

/** Adds the digest of the agent's entry in the project file, where there is such a file. */
export function withWrittenSettings(agent: Identity, written: Document | undefined, name: string): Identity {
  if (!written) return agent;
  const settings = { [basename(written.file)]: writtenAgentDigest(written, name) };
  return { ...agent, sources: { ...agent.sources, settings } };
}

/** The digest of an agent's entry before its variables are filled in, which is the same in every environment. */
export function writtenAgentDigest(written: Document, name: string): string {
  const { versions, simulated_user: _user, name: _name, ...main } = systemEntry(written);
  const entries = [main, isObject(versions) && isObject(versions[name]) ? versions[name] : {}];
  return digest(entries.map(({ timeout_seconds: _timeout, replay_model: _replay, ...entry }) => withoutKeys(entry)));
}

function systemEntry({ value }: Document): Record<string, unknown> {
  return isObject(value) && isObject(value.system) ? value.system : {};
}

export function withAgentVariables(agent: Identity, written: Document | undefined, name: string): Identity {
  const variables = written ? agentVariables(written, name) : {};
  return Object.keys(variables).length > 0 ? { ...agent, sources: { ...agent.sources, variables } } : agent;
}

/** The digest of each of the agent's settings that takes a variable, by its path. One that cannot be filled is left out. */
export function agentVariables(written: Document, name: string): Record<string, string> {
  const digests: Record<string, string> = {};
  function visit(before: unknown, after: unknown, path: string[]): void {
    if (NO_PART_OF_AGENT.test(path.join('.'))) return;
    if (typeof before === 'object' && before !== null) {
      for (const [key, item] of Object.entries(before)) visit(item, Object(after)[key], [...path, key]);
    } else if (typeof after === 'string' && before !== after && !after.includes('${')) {
      digests[['system', ...path].join('.')] = digestText(
        stringifySafely({ [path.at(-1) ?? '']: after }, 0, 'project'),
      );
    }
  }
  const [before, after] = [written, withVariables(written, [])].map(systemEntry);
  visit(before, after, []);
  visit(Object(before?.versions)[name], Object(after?.versions)[name], []);
  return digests;
}
