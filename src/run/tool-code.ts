import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { dirname, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { digest } from '../base/digest.ts';
import { resolveReference } from '../input/reference.ts';
import { sourceDigest } from '../input/source-digest.ts';
import type { Project } from '../project/project.ts';
import type { Agent } from '../system/system.ts';
import type { WrappedTool } from '../system/wrap-tools.ts';
import type { WorldOptions } from '../world/world.ts';

/** A frame of a stack trace, with or without a function's name. */
const FRAME = /^\s*at (?:async )?(?:.*?\()?((?:file:\/\/|\/|[A-Z]:\\).*?):\d+:\d+\)?$/gm;

/** By project and agent's text: the functions that this process has run, in order. */
const agentsSeen = new Map<string, WeakRef<Agent>[]>();

/**
 * Gives the digest that a tool's recordings are kept under. A tool of the project's has that of the tools module. The
 * agent's own tools may close over anything in the agent, so they have the whole agent's.
 */
export function toolCodeOf(project: Project, agentDigest: string, agent?: Agent): WorldOptions['codeOf'] {
  const { root, tools, settings } = project;
  const digests = new Map<string, string>();
  const once = (name: string, compute: () => string): string => {
    const found = digests.get(name) ?? compute();
    digests.set(name, found);
    return found;
  };
  const runAt = agent && new Error();
  const instance = agent && instanceOf(agent, `${root} ${agentDigest}`);

  return (name, tool) => {
    if (settings.tools && tools[name] === tool) {
      const reference = settings.tools;
      return { digest: once('', () => sourceDigest([resolveReference(reference, root).file])), isOwn: false };
    }
    if (!runAt) return { digest: agentDigest, isOwn: true };
    // A function names no file, so its code is that of the files which ran it and which wrapped the tool.
    const { wrappedAt, text = String(tool.call) } = tool as Partial<WrappedTool> & typeof tool;
    const stack = `${runAt.stack}\n${wrappedAt?.stack}`;
    const sources = once(stack, () => {
      const files = usersFilesIn(stack);
      return files.length > 0 ? sourceDigest(files) : randomUUID();
    });
    return { digest: digest([agentDigest, instance, sources, text]), isOwn: true };
  };
}

/** Two closures of one function may hold different tools, and only their order tells them apart. */
function instanceOf(agent: Agent, name: string): number {
  const seen = agentsSeen.get(name) ?? [];
  agentsSeen.set(name, seen);
  const index = seen.findIndex((other) => other.deref() === agent);
  return index < 0 ? seen.push(new WeakRef(agent)) - 1 : index;
}

function usersFilesIn(stack: string): string[] {
  const here = import.meta.dirname;
  const ownFolder = import.meta.filename.endsWith('.ts') ? dirname(here) : here;
  const files = [...stack.matchAll(FRAME)].map(([, place = '']) =>
    place.startsWith('file:') ? fileURLToPath(place) : place,
  );
  return [...new Set(files)].filter(
    (file) => !file.startsWith(ownFolder + sep) && !file.includes(`${sep}node_modules${sep}`) && existsSync(file),
  );
}
