import { type Document, itemOf, readDocuments, valueDocument } from '../config/document.ts';
import { parseJson } from '../config/json.ts';
import { importModule } from '../config/module.ts';
import { readTable } from '../config/table.ts';
import { readText } from '../config/text.ts';
import { InputError, messageOf } from '../util/errors.ts';
import { rowReader } from './columns.ts';
import type { ScenarioFile } from './files.ts';
import { GOLDEN_COLUMNS, importAdvice } from './peer-format.ts';

/** One written scenario. It is read on demand, so that a bad row hides no other and a big file is not held twice. */
export interface ScenarioSource {
  read(): Document;
  /** Where the format tells it at no cost. */
  line?: number;
}

export async function readSources({ path, name, format }: ScenarioFile): Promise<Iterable<ScenarioSource>> {
  switch (format) {
    case 'yaml':
      return readDocuments(path, name)
        .flatMap(itemsOf)
        .map((document) => ({ read: () => document, line: document.lineOf([]) }));
    case 'json':
      return readDocuments(path, name)
        .flatMap(itemsOf)
        .map((document) => ({ read: () => document }));
    case 'lines':
      return jsonLines(readText(path, name), name);
    case 'table': {
      const table = await readTable(path, ['id'], name).catch(async (error: unknown) => {
        const goldens = await readTable(path, GOLDEN_COLUMNS, name).catch(() => undefined);
        throw goldens ? new InputError(importAdvice('deepeval', { path, name })) : error;
      });
      const readRow = rowReader(table);
      return table.rows.map((row) => ({ read: () => readRow(row), line: row.line }));
    }
    case 'module': {
      const values = [await importScenarios(path, name)].flat();
      // Values in memory have no lines, so problems name their place in the list.
      return values.map((value, index) => ({
        read: () => valueDocument(value, values.length > 1 ? `${name}[${index}]` : name),
      }));
    }
  }
}

function itemsOf(document: Document): Document[] {
  const { value } = document;
  return Array.isArray(value) ? value.map((item, index) => itemOf(document, index, item)) : [document];
}

export function* jsonLines(text: string, file: string): Generator<ScenarioSource> {
  for (const [index, json] of text.split('\n').entries()) {
    const line = index + 1;
    if (json.trim()) yield { read: () => ({ file, value: parseJson(json, file, line), lineOf: () => line }), line };
  }
}

async function importScenarios(path: string, name: string): Promise<unknown> {
  const { default: exported } = await importModule(path, name);
  if (exported === undefined) {
    const message = 'There is no default export. Export scenarios, or start the name of a helper file with "_".';
    throw new InputError({ file: name, message });
  }
  try {
    return await (typeof exported === 'function' ? exported() : exported);
  } catch (error) {
    throw new InputError({ file: name, message: `The default export failed: ${messageOf(error)}` }, { cause: error });
  }
}
