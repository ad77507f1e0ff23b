import type { JSX } from 'preact';
import { Badge, Card } from '../parts/basics.tsx';
import { type Column, Table } from '../parts/table.tsx';
import { titleCase } from '../text.ts';

export const VERDICT_TONES = { better: 'good', worse: 'bad', undecided: 'plain' } as const;

interface Props {
  title: string;
  headings: string[];
  rows: string[][];
  /** The index of a column of comparisons' verdicts. */
  verdictColumn?: number;
}

/** A table of the rows that the command line prints. Nothing when there are none. */
export function RowsCard({ title, headings, rows, verdictColumn }: Props): JSX.Element | null {
  if (rows.length === 0) return null;
  const badge = (text = ''): JSX.Element => (
    <Badge tone={VERDICT_TONES[text as keyof typeof VERDICT_TONES]}>{titleCase(text)}</Badge>
  );
  const columns = headings.map(
    (heading, index): Column<string[]> => [
      heading,
      (row) => (index === verdictColumn ? badge(row[index]) : row[index]),
    ],
  );
  return (
    <Card title={title}>
      <Table columns={columns} items={rows} />
    </Card>
  );
}
