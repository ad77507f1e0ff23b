import { join, relative } from 'node:path';
import { choose, DEFAULT_USER, type Project } from '../project/project.ts';
import { fileNameOf } from '../store/committed.ts';
import type { PlanOptions } from './options.ts';

/** Where an agent's baseline or noise floor is kept, from the current folder. Each simulated user has its own. */
export function committedFile(project: Project, folder: string, { system, user, resume }: PlanOptions): string {
  const { name } = choose(project.systems, 'system', system ?? resume?.manifest.system.name);
  const userName = user ?? resume?.manifest.simulated_user?.name ?? DEFAULT_USER;
  const names = userName === DEFAULT_USER ? [name] : [name, userName];
  return relative(process.cwd(), join(project.root, folder, fileNameOf(...names)));
}
