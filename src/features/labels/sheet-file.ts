import { readFileSync, statSync } from 'node:fs';
import { extname } from 'node:path';
import { csvLibrary } from '../../config/libraries.ts';
import { buildTable, type CsvTable, findHeader, type RequiredColumn, readTable } from '../../config/table.ts';
import { MEBIBYTE } from '../../config/text.ts';
import { InputError, messageOf } from '../../util/errors.ts';
import { replaceFile } from '../../util/files.ts';

const MAX_WORKBOOK_BYTES = 32 * MEBIBYTE;
const FORMULA_START = /^[=+\-@\t\r]/;
const CONTROLS = /(?![\n\t])\p{Cc}/gu;

export interface SheetColumn {
  name: string;
  /** In characters. */
  width: number;
  cells: string[];
}

export function checkSheetName(file: string): void {
  if (!/\.(csv|tsv|xlsx)$/i.test(file)) throw new InputError({ file, message: 'Name a .csv, .tsv or .xlsx file.' });
}

export function isWorkbook(file: string): boolean {
  return extname(file).toLowerCase() === '.xlsx';
}

/** No cell becomes a formula: a workbook types it as text, and CSV has an apostrophe before it. */
export async function writeSheet(file: string, columns: readonly SheetColumn[]): Promise<void> {
  const header = columns.map(({ name }) => name);
  const rows = (columns[0]?.cells ?? []).map((_, row) =>
    columns.map(({ cells }) => (cells[row] ?? '').replace(/\r\n?/g, '\n').replace(CONTROLS, '\ufffd')),
  );
  if (!isWorkbook(file)) {
    const delimiter = extname(file).toLowerCase() === '.tsv' ? '\t' : ',';
    const text = csvLibrary().unparse([header, ...rows], { delimiter, escapeFormulae: FORMULA_START });
    // Without the byte-order mark, Excel reads UTF-8 as a local code page.
    return replaceFile(file, `\ufeff${text}\r\n`);
  }
  const { default: writeWorkbook } = await import('write-excel-file/universal');
  const cells = [
    header.map((value) => ({ value, fontWeight: 'bold' as const })),
    ...rows.map((row) => row.map((value) => ({ value, type: String, wrap: true, alignVertical: 'top' as const }))),
  ];
  const layout = { columns: columns.map(({ width }) => ({ width })), stickyRowsCount: 1 };
  replaceFile(file, new Uint8Array(await (await writeWorkbook(cells, layout).toBlob()).arrayBuffer()));
}

/** The table of a CSV file, or of each tab of a workbook that has the required columns. */
export async function readSheets(file: string, required: readonly RequiredColumn[]): Promise<CsvTable[]> {
  if (/\.(xls|ods|numbers)$/i.test(file)) throw new InputError({ file, message: 'Save this as .xlsx or CSV first.' });
  if (!isWorkbook(file)) return [await readTable(file, required)];
  const tabs = await readWorkbook(file);
  const fitting = tabs.filter(({ grid }) => findHeader(grid, required).missing.length === 0);
  return (fitting.length > 0 ? fitting : tabs.slice(0, 1)).map(({ name, grid }) =>
    buildTable(grid, tabs.length > 1 ? `${file} (${name})` : file, required),
  );
}

async function readWorkbook(file: string): Promise<{ name: string; grid: string[][] }[]> {
  const size = statSync(file, { throwIfNoEntry: false })?.size;
  if (size === undefined) throw new InputError({ file, message: 'There is no such file.' });
  if (size > MAX_WORKBOOK_BYTES) {
    throw new InputError({
      file,
      message: `This is over the limit of ${MAX_WORKBOOK_BYTES / MEBIBYTE} MiB. Split it.`,
    });
  }
  const { default: read } = await import('read-excel-file/universal');
  try {
    const tabs = await read(new Blob([readFileSync(file)]));
    return tabs.map(({ sheet, data }) => ({
      name: sheet,
      grid: data.map((row) => row.map((cell) => String(cell ?? ''))),
    }));
  } catch (cause) {
    throw new InputError({ file, message: `This cannot be read as a workbook: ${messageOf(cause)}` }, { cause });
  }
}
