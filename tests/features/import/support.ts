import { importRun } from '../../../src/features/import/index.ts';
import { folderWith } from '../../support/folders.ts';

export const user = (content) => ({ role: 'user', content });
export const agent = (content) => ({ role: 'assistant', content });
export const jsonLines = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join('');

/** Imports paths into an empty store. `skipped` maps each reason to its count. */
export async function importPaths(paths, cwd = folderWith(), mapping = {}) {
  const { run, skipped: groups } = await importRun(paths, { cwd, root: cwd, ...mapping });
  const records = run.results().map((result) => run.conversation(result));
  const skipped = Object.fromEntries(groups.map(({ reason, count }) => [reason, count]));
  return { run, records, skipped, groups, transcripts: records.map(transcriptOf) };
}

/** The file's name says nothing about its format. */
export const importLog = (content, mapping) => importPaths('log', folderWith({ log: content }), mapping);
export const importFiles = (files) => importPaths(Object.keys(files), folderWith(files));

function transcriptOf({ events }) {
  return events.map(({ type, turn, text, name, args, result, error }) => {
    if (type !== 'tool') return `${turn} ${type}: ${text}`;
    return `${turn} ${name}(${JSON.stringify(args)}) ${error ? `failed: ${error}` : `= ${JSON.stringify(result)}`}`;
  });
}

/** The conversation that each format's fixture spells in its own way. */
export const PARCEL = ['1 user: Where is parcel 7?', '1 track({"parcel":7}) = {"city":"Leeds"}', '1 agent: In Leeds.'];
