export type Style = 'bold' | 'dim' | 'green' | 'red' | 'yellow' | 'cyan';

/** A name and what is said of it, or a lone sentence. Nested lines quote users' text, and go below the row. */
export type Row = readonly (string | readonly string[])[];

/** The parts of a report, so that it is written once for the terminal and for Markdown. */
export interface Layout {
  sentences(...parts: readonly (readonly [Style, string])[]): string;
  facts(rows: readonly (readonly [label: string, value: string])[]): string;
  table(headings: readonly string[], rows: readonly (readonly string[])[]): string;
  /** Nothing when there are no rows. Rows past `max` are only counted. */
  section(heading: string, rows: readonly Row[], max?: number): string;
}

export function splitRow(row: Row): { cells: string[]; quotes: string[] } {
  return {
    cells: row.filter((cell) => typeof cell === 'string'),
    quotes: row.flatMap((cell) => (typeof cell === 'string' ? [] : cell.filter(Boolean))),
  };
}
