import type { JSX } from 'preact';
import { counted } from '../../../util/text.ts';
import type { HistoryEntry, ScenarioHistory } from '../../data/history.ts';
import { type ConversationRow, NOT_FINISHED, representativeOf } from '../../data/search.ts';
import { links } from '../../links.ts';
import { ScenarioCard } from '../cards/scenario.tsx';
import { snapshot } from '../data.ts';
import { useRowKeys } from '../navigation.ts';
import { BackButton } from '../parts/back-button.tsx';
import { Badge, Card, Empty, Mark, STATUS_TONES, View } from '../parts/basics.tsx';
import { RunBadges } from '../parts/frame.tsx';
import { Replicates, ScenarioResult } from '../parts/replicates.tsx';
import { Table } from '../parts/table.tsx';
import { findOrigin, placeInList } from '../places.ts';
import { timeText, titleCase } from '../text.ts';

/** One scenario: its replicates in this run, and how it did in the others. */
export function ScenarioPage({ run, scenario }: { run: string; scenario: string }): JSX.Element {
  useRowKeys();
  return (
    <View name="replicates" input={{ run, scenario }}>
      {(rows) => {
        const lead = representativeOf(rows);
        if (!lead) return <Empty title={`This ${snapshot ? 'file' : 'run'} has no scenario "${scenario}"`} />;
        return (
          <>
            <div class="heading">
              <h2>{scenario}</h2>
              <ScenarioResult tally={lead.tally} />
              <div class="tools">
                <BackButton to={findOrigin() ?? placeInList(links.conversations(run), scenario)} />
              </div>
            </div>
            <div class="beside">
              <div class="stack">
                <ReplicateTable run={run} rows={rows} />
                {!snapshot && (
                  <View name="history" input={{ run, scenario }}>
                    {(history) => <HistoryCard scenario={scenario} {...history} />}
                  </View>
                )}
              </div>
              {lead.ending !== NOT_FINISHED && (
                <aside>
                  <View name="conversation" input={{ run, scenario, replicate: String(lead.replicate) }}>
                    {(report) => <ScenarioCard {...report} />}
                  </View>
                </aside>
              )}
            </div>
          </>
        );
      }}
    </View>
  );
}

function ReplicateTable({ run, rows }: { run: string; rows: ConversationRow[] }): JSX.Element {
  const name = (row: ConversationRow): JSX.Element => (
    <div class="named">
      <Mark tone={STATUS_TONES[row.standing]} label={row.standing} />
      <div>
        {row.ending === NOT_FINISHED ? (
          `Replicate ${row.replicate}`
        ) : (
          <a class="cover" data-row href={links.conversation(run, row)}>
            Replicate {row.replicate}
          </a>
        )}
        <p class="note clamp-lines">{row.reasons.map(({ sentence }) => sentence).join('\n')}</p>
      </div>
    </div>
  );
  return (
    <Table
      items={rows}
      list={{ name: 'replicate-list', keyOf: ({ replicate }) => String(replicate) }}
      columns={[
        ['In this run', name],
        ['Ending', ({ ending }) => titleCase(ending), 'muted tight'],
        ['Turns', ({ turns }) => turns || '', 'number muted wide'],
      ]}
    />
  );
}

function HistoryCard({ scenario, entries, skipped }: ScenarioHistory & { scenario: string }): JSX.Element | null {
  if (entries.length === 0) return null;
  const runCell = ({ run, isOwn }: HistoryEntry): JSX.Element => (
    <>
      {isOwn ? <b>{run.system}</b> : <a href={links.scenario(run.runId, scenario)}>{run.system}</a>}{' '}
      {isOwn && <Badge>This run</Badge>} <RunBadges {...run} />
      <p class="note">
        {timeText(run.created)} · {run.simulatedUser}
      </p>
    </>
  );
  const resultCell = ({ run, tally, replicates, reason, differs }: HistoryEntry): JSX.Element => (
    <>
      <div class="filters">
        <Replicates run={run.runId} marks={replicates} total={tally.of + tally.unscored} />
        <ScenarioResult tally={tally} />
      </div>
      {reason && <p class="note clamp-lines">{reason}</p>}
      {differs && <p class="note warn">Not comparable with this run: {differs}.</p>}
    </>
  );
  return (
    <Card
      title="History"
      note={`Newest first.${skipped > 0 ? ` Not searched: ${counted(skipped, 'run')} further from this one.` : ''}`}
    >
      <Table
        items={entries}
        columns={[
          ['Run', runCell, 'history-run'],
          ['Result', resultCell],
        ]}
      />
    </Card>
  );
}
