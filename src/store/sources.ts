import * as v from 'valibot';
import { digest } from '../util/digest.ts';

// Every comparison of two agents or instruments goes through this file, which also migrates the digests of 0.1.0.

export const instrumentSchema = v.object({
  simulated_user: v.string(),
  checks: v.string(),
  judges: v.string(),
  fixtures: v.string(),
  /** The project's frozen time, or `real`. A scenario's own is part of that scenario's digest. */
  clock: v.string(),
  /** Of the source of middleware that was passed in code. */
  middleware: v.optional(v.string()),
  /** `custom` if the agent was reached by an adapter that was passed in code. */
  adapter: v.optional(v.string()),
});

/** Digests of everything that measures the agent. Runs pair only where these match. */
export type Instrument = v.InferOutput<typeof instrumentSchema>;

export const SOURCE_PARTS = ['agent', 'fixtures', 'checks'] as const;

/** By path from the project's folder, with forward slashes. */
const digestsSchema = v.optional(v.record(v.string(), v.string()));

const partSchema = v.object({
  /** The digest that 0.1.0 gave this part. */
  former: v.string(),
  /** The files behind the part's digest. They are known before it runs. */
  code: digestsSchema,
  /** The files that it was seen to read and not to write. Which those are depends on the conversations. */
  data: digestsSchema,
  /** The agent's entry in the project file, before its variables are filled in. */
  settings: digestsSchema,
  /** Each of the agent's settings that takes a variable, once that is filled in. */
  variables: digestsSchema,
  /** The versions of the packages that the agent imports, by name. */
  packages: digestsSchema,
});

export const sourcesSchema = v.optional(
  v.object({ agent: v.optional(partSchema), fixtures: v.optional(partSchema), checks: v.optional(partSchema) }),
);

export type SourcePart = (typeof SOURCE_PARTS)[number];
export type PartSources = v.InferOutput<typeof partSchema>;
/** The files of the agent, the fixtures and the checks. A part that 0.1.0 stored has none. */
export type Sources = NonNullable<v.InferOutput<typeof sourcesSchema>>;

/** A data file that a part read. The digest is null once the file turns out to be one that is written. */
export interface DataRead {
  part: SourcePart;
  path: string;
  digest: string | null;
}

type WithSources = { sources?: Sources };
type WithAgent = WithSources & { system: { digest: string } };
type WithInstrument = WithSources & { instrument: Instrument };

export function sameAgent(a: WithAgent, b: WithAgent): boolean {
  return samePart('agent', [a, a.system.digest], [b, b.system.digest]);
}

/** The parts of the instrument in which two runs, baselines or noise floors differ. */
export function changedParts(a: WithInstrument, b: WithInstrument): (keyof Instrument)[] {
  return (Object.keys({ ...a.instrument, ...b.instrument }) as (keyof Instrument)[]).filter((part) =>
    part === 'fixtures' || part === 'checks'
      ? !samePart(part, [a, a.instrument[part]], [b, b.instrument[part]])
      : a.instrument[part] !== b.instrument[part],
  );
}

function samePart(part: SourcePart, [a, first]: [WithSources, string], [b, second]: [WithSources, string]): boolean {
  const [one, other] = [a.sources?.[part], b.sources?.[part]];
  if (one && other) return first === second && changedData(a, b, part).length === 0;
  return first === second || (one?.former ?? first) === (other?.former ?? second);
}

/** The files and packages of a part that both sides have, with other content. */
export function changedFiles(a: WithSources, b: WithSources, part: SourcePart): string[] {
  return [...conflicts(a.sources?.[part]?.code, b.sources?.[part]?.code), ...changedData(a, b, part)];
}

/** A file that only one side read is no difference: the other side's conversations did not need it. */
function changedData(a: WithSources, b: WithSources, part: SourcePart): string[] {
  const [one, other] = [a.sources?.[part], b.sources?.[part]];
  // Shared code that keeps a file in memory reads it for whichever part asks first.
  const readBy = ({ sources }: WithSources): PartSources['data'] =>
    Object.assign({}, ...SOURCE_PARTS.map((each) => sources?.[each]?.data), sources?.[part]?.data);
  const files = new Set([...conflicts(one?.data, readBy(b)), ...conflicts(other?.data, readBy(a))]);
  return [...files, ...conflicts(one?.packages, other?.packages)];
}

export function conflicts(a: Record<string, string> = {}, b: Record<string, string> = {}): string[] {
  return Object.keys(a).filter((key) => Object.hasOwn(b, key) && a[key] !== b[key]);
}

/** The agent and the instrument as 0.1.0 would have stored them, for finding its label samples. */
export function formerIdentity<Run extends WithAgent & WithInstrument>(run: Run): Pick<Run, 'system' | 'instrument'> {
  const { system, instrument, sources: { agent, fixtures, checks } = {} } = run;
  return {
    system: { ...system, digest: agent?.former ?? system.digest },
    instrument: {
      ...instrument,
      fixtures: fixtures?.former ?? instrument.fixtures,
      checks: checks?.former ?? instrument.checks,
    },
  };
}

/** Of the data files that a part read, if it read any. */
export function dataDigest({ sources }: WithSources, part: SourcePart): string | undefined {
  const data = sources?.[part]?.data ?? {};
  return Object.keys(data).length > 0 ? digest(data) : undefined;
}

/** For a baseline or a noise floor, which need not list the agent's code. */
export function committedSources(sources: Sources | undefined): Sources | undefined {
  return sources?.agent ? { ...sources, agent: { former: sources.agent.former, data: sources.agent.data } } : sources;
}

/** A copy with these reads added, and its files in order. */
export function withReads(sources: Sources, reads: Iterable<DataRead>): Sources {
  const all = [...reads];
  const merged = { ...sources };
  for (const part of SOURCE_PARTS) {
    const known = sources[part];
    if (!known) continue;
    const data = new Map<string, string | null>(Object.entries(known.data ?? {}));
    for (const read of all) if (read.part === part && data.get(read.path) !== null) data.set(read.path, read.digest);
    const kept = [...data.keys()].sort().flatMap((path) => (data.get(path) ? [[path, data.get(path)]] : []));
    merged[part] = { ...known, data: kept.length > 0 ? Object.fromEntries(kept) : undefined };
  }
  return merged;
}

export function readsIn({ sources }: WithSources): DataRead[] {
  return SOURCE_PARTS.flatMap((part) =>
    Object.entries(sources?.[part]?.data ?? {}).map(([path, digest]) => ({ part, path, digest })),
  );
}
