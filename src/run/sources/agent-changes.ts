import { existsSync, realpathSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { readDocument } from '../../config/document.ts';
import { projectFileIn } from '../../config/project-file.ts';
import { examine } from '../../config/validate.ts';
import { readSystems } from '../../project/declarations.ts';
import { loadEnvironment, withVariables } from '../../project/environment.ts';
import { ProblemList } from '../../project/problem-list.ts';
import { projectSchema } from '../../project/schema.ts';
import { agentIdentity, agentVariables, sourceName, writtenAgentDigest } from '../../project/sources.ts';
import { identifyCode } from '../../source/code.ts';
import { conflicts } from '../../store/sources.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { inProject } from '../../util/project-scope.ts';
import { changedOnDisk } from './sources.ts';

/** The files, settings and packages in which a run's agent differs from the project as it is now. Runs none of its code. */
export async function agentChangesSince({ root, manifest }: StoredRun): Promise<string[]> {
  if (manifest.imported_from) return [];
  // Digests leave out the secrets that the project's environment declares.
  loadEnvironment(root);
  const { name, digest } = manifest.system;
  if (!manifest.sources) return inProject(root, () => changesSinceFormer(root, name, digest));
  const { code, data, settings = {}, variables, packages = {} } = manifest.sources.agent ?? {};
  const changed = changedOnDisk(root, { ...code, ...data });
  for (const [file, written] of Object.entries(settings)) {
    const path = resolve(root, file);
    const now = existsSync(path) ? await readDocument(path, file) : undefined;
    if (!now || writtenAgentDigest(now, name) !== written) changed.push(file);
    else if (variables)
      changed.push(
        ...conflicts(
          variables,
          inProject(root, () => agentVariables(now, name)),
        ),
      );
  }
  const [entry] = Object.keys(code ?? {});
  const hasModule = ['agent', 'callable'].includes(manifest.system.adapter);
  if (!entry || !hasModule || changed.length > 0) return changed;
  // With every file as it was, an alias, a link or a package may still lead to other code.
  const now = identifyCode([resolve(root, entry)]);
  const added = [...now.files.keys()]
    .map((path) => sourceName(realpathSync(root), path))
    .filter((path) => !code?.[path]);
  return [...added, ...conflicts(packages, Object.fromEntries(now.packages))];
}

/** A run of 0.1.0 has one digest for its agent, so it cannot show which file changed. */
async function changesSinceFormer(root: string, name: string, digest: string): Promise<string[]> {
  const file = projectFileIn(root);
  if (!file) return [];
  const written = await readDocument(file, basename(file));
  const problemList = new ProblemList(written);
  const { output: settings } = examine(projectSchema, withVariables(written, problemList.problems));
  // Without its variables, as in another step of CI, the agent's settings are unknown.
  if (!settings || problemList.problems.length > 0) return [];
  const config = (await readSystems(settings, root, problemList)).find((system) => system.name === name);
  if (!config || problemList.problems.length > 0) return [basename(file)];
  const { former, code = {} } = agentIdentity(config, root).sources;
  return former === digest ? [] : [Object.keys(code)[0] ?? basename(file)];
}
