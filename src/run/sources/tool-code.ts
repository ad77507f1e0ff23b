import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { WrappedTool } from '../../agent/wrap-tools.ts';
import { resolveReference } from '../../config/module.ts';
import type { Project } from '../../project/project.ts';
import { identifyCode, isInstalled, isSparring } from '../../source/code.ts';
import { type Baseline, readBaseline } from '../../store/baseline.ts';
import type { RunManifest } from '../../store/manifest.ts';
import { listRuns } from '../../store/runs.ts';
import { dataDigest, type SourcePart } from '../../store/sources.ts';
import type { ToolCode, ToolRunnerOptions } from '../../tools/tool-runner.ts';
import { digest } from '../../util/digest.ts';
import { InputError } from '../../util/errors.ts';
import { memo } from '../../util/memo.ts';
import { trackToolReads } from './tool-reads.ts';

/** A frame of a stack trace, with or without a function's name. */
const FRAME = /^\s*at (?:async )?(?:.*?\()?((?:file:\/\/|\/|[A-Z]:\\).*?):\d+:\d+\)?$/gm;

/** An agent or adapter that was given in code, and an error whose stack shows which files ran it. */
export interface AgentFunction {
  agent: object;
  runAt: Error;
}

// These are process-wide because Node's module cache is. Their keys are the project's root and a digest of the code.
const agentsSeen = new Map<string, WeakRef<object>[]>();
const loadedData = new Map<string, string | undefined>();

/**
 * Gives the digest that a tool's recordings are kept under. A tool of the project's has that of the tools module. The
 * agent's own tools may close over anything in the agent, so they have the whole agent's.
 */
export function identifyToolCode(
  { root, tools, settings, identities }: Project,
  run: Pick<RunManifest, 'system' | 'sources' | 'cassette_mode'>,
  onWarning: (message: string) => void,
  given?: AgentFunction,
): ToolRunnerOptions['codeOf'] {
  // Computed once, before the first run. After that, the log of reads also has files that conversations read.
  const dataAtLoad = (part: SourcePart, code: string): string | undefined => {
    const name = `${root} ${code}`;
    if (!loadedData.has(name)) loadedData.set(name, dataDigest(run, part));
    return loadedData.get(name);
  };
  const reference = Object.values(tools).some((tool) => 'call' in tool && tool.record !== false) && settings.tools;
  const toolsCode =
    reference &&
    digest([
      settings.hooks ? identifyCode([resolveReference(reference, root).file]).digest : identities.fixtures.code.digest,
      dataAtLoad('fixtures', identities.fixtures.digest),
    ]);
  const agentCode = digest([
    run.system.digest,
    dataAtLoad('agent', run.system.digest),
    run.sources?.agent?.packages,
    given && numberInstance(given.agent, `${root} ${run.system.digest}`),
  ]);
  const byStack = new Map<string, string>();
  const trackReads = (part: SourcePart, code: string): ReturnType<typeof trackToolReads> =>
    trackToolReads(root, code, Object.keys(run.sources?.[part]?.code ?? {})[0]);
  const trusted: { own?: boolean; ofProject?: boolean } = {};
  const own: ToolCode = {
    digest: agentCode,
    ...trackReads('agent', agentCode),
    trustsFormer() {
      if (trusted.own !== undefined) return trusted.own;
      // The digest of an agent that is given as a function does not cover its tools.
      const matches = (given ? [] : [...formerRuns(root), ...formerBaselines(root)])
        .filter(({ system }) => system.name === run.system.name)
        .map(({ system }) => system.digest === run.sources?.agent?.former);
      trusted.own = trustsFormer(matches, matches.length > 0 && run.cassette_mode === 'replay', onWarning);
      return trusted.own;
    },
  };
  const ofProject: ToolCode | undefined = toolsCode
    ? {
        digest: toolsCode,
        ...trackReads('fixtures', toolsCode),
        trustsFormer() {
          trusted.ofProject ??= trustsFormer(
            formerRuns(root).map(({ instrument }) => instrument.fixtures === identities.fixtures.sources.former),
            true,
            onWarning,
          );
          return trusted.ofProject;
        },
      }
    : undefined;

  return (name, tool) => {
    if (ofProject && tools[name] === tool) return ofProject;
    if (!given) return own;
    // A function names no file, so its code is that of the files which ran it and which wrapped the tool.
    const { wrappedAt, text = String(tool.call) } = tool as Partial<WrappedTool> & typeof tool;
    const stack = `${given.runAt.stack}\n${wrappedAt?.stack}`;
    if (!byStack.has(stack)) {
      const files = usersFilesIn(stack);
      byStack.set(stack, files.length > 0 ? identifyCode(files).digest : randomUUID());
    }
    return { ...own, digest: digest([agentCode, byStack.get(stack), text]) };
  };
}

/**
 * `matches` says, for each run or baseline of 0.1.0, whether it had today's code. `trustIfUnknown` decides where there
 * is none, or they disagree.
 */
function trustsFormer(matches: boolean[], trustIfUnknown: boolean, onWarning: (message: string) => void): boolean {
  if (matches.length > 0 && matches.every((match) => match === matches[0])) return Boolean(matches[0]);
  if (trustIfUnknown) {
    onWarning(
      'Tool recordings from Sparring 0.1.0 are being replayed, and do not say which code made them. If the tools have changed since, run once with --record.',
    );
  }
  return trustIfUnknown;
}

/** Numbers agents in the order first seen. Two closures of one function have the same source, but may use different tools. */
function numberInstance(agent: object, name: string): number {
  const seen = memo(agentsSeen, name, () => []);
  const index = seen.findIndex((other) => other.deref() === agent);
  return index < 0 ? seen.push(new WeakRef(agent)) - 1 : index;
}

function usersFilesIn(stack: string): string[] {
  const files = [...stack.matchAll(FRAME)].map(([, place = '']) =>
    place.startsWith('file:') ? fileURLToPath(place) : place,
  );
  return [...new Set(files)].filter((file) => !isSparring(file) && !isInstalled(file) && existsSync(file));
}

// A tool recording of 0.1.0 does not say which code made it, but that release's runs and baselines say which there was.

type FormerMeasurement = Pick<Baseline, 'system' | 'instrument' | 'sources'>;

function formerRuns(root: string): FormerMeasurement[] {
  const manifests = [...listRuns(root, { all: true, onUnreadable() {} })].map(({ manifest }) => manifest);
  return manifests.filter(({ sources, simulated_user }) => !sources && simulated_user);
}

function formerBaselines(root: string): FormerMeasurement[] {
  const files = [root, join(root, 'baselines')]
    .filter((folder) => existsSync(folder))
    .flatMap((folder) => readdirSync(folder).flatMap((name) => (name.endsWith('.json') ? join(folder, name) : [])));
  return files.flatMap((file) => {
    try {
      const baseline = readBaseline(file);
      return baseline.sources ? [] : baseline;
    } catch (error) {
      if (error instanceof InputError) return [];
      throw error;
    }
  });
}
