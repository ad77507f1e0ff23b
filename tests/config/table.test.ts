import { join } from 'node:path';
import { expect, it } from 'vitest';
import { buildTable, readTable } from '../../src/config/table.ts';
import { folderWith } from '../support/folders.ts';
import { problemsOf } from './problems.ts';

const read = (text) => readTable(join(folderWith({ 'a.csv': text }), 'a.csv'), ['id', ['user_note', 'note']], 'a.csv');

it.each([
  ['id,user_note\n01,"a, b"\n', 2],
  ['\uFEFFID;User Note\r\n01;a, b\r\n;\r\n', 2],
  ['id\tnote\n01\ta, b', 2],
  ['sep=:\nid:note\n01:a, b', 3],
  ['Labels, May, 2026\n\nid|note\n\n01|a, b', 5],
  ['id, note\n01, "a, b" ', 2],
  [',id,note,\n0,01,"a, b",\n,id,note,', 2],
  ['"two\nlines"\nid,note\n01,"a, b"', 4],
])('reads %j', async (text, line) => {
  const { rows } = await read(text);
  expect(rows.map((row) => [row.line, row.get('id'), row.get(['user_note', 'note'])])).toEqual([[line, '01', 'a, b']]);
});

it('leaves quotes and spaces inside a cell alone', async () => {
  const note = 'a, "", "b", c';
  expect((await read(`id,note\n1,"${note.replaceAll('"', '""')}"`)).rows[0].get('note')).toBe(note);
});

it.each([
  ['id,nte\n1,a', /^a.csv:1: The header has no column "user_note"/],
  ['id,note,Note\n1,a,b', /^a.csv:1: Two columns/],
  ['id,note\n1,a\n2,a, b', /^a.csv:3: "b" is in a column with no name/],
  ['id,note\n1,a\n2,"a\n3,b', /^a.csv:3: A quote is not closed/],
])('refuses %j', async (text, message) => expect((await problemsOf(() => read(text)))[0]).toMatch(message));

it('reads a grid from any source', () => {
  const table = buildTable([['Title'], [], ['Id', 'Passed'], ['a']], 'a.xlsx', ['id']);
  expect([table.has('passed'), table.has('note')]).toEqual([true, false]);
  expect(table.rows).toMatchObject([{ line: 4, cells: ['a', ''] }]);
});
