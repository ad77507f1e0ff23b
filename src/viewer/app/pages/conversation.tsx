import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import { describeUser, formatFacts } from '../../../features/labels/index.ts';
import type { ConversationReport } from '../../../features/runs/index.ts';
import { resolveContext } from '../../../record/record.ts';
import type { GoalVerdict, Outcome } from '../../../record/verdict.ts';
import { describeLine } from '../../../scenario/script.ts';
import { counted, grouped } from '../../../util/text.ts';
import { type Filters, parseTerms, type RowPosition } from '../../data/search.ts';
import { links } from '../../links.ts';
import { useView } from '../data.ts';
import { go, type Route, useKeys } from '../navigation.ts';
import { Card, Facts, LinkButton, Loaded, Marked, StatusBadge, type Tone } from '../parts/basics.tsx';
import { Ended, Fold, listTurns, Turn } from '../parts/transcript.tsx';
import { joinLines, titleCase } from '../text.ts';
import { filtersIn } from './conversations.tsx';

const TONES: Record<Outcome, Tone> = { pass: 'good', fail: 'bad', undecided: 'warn', not_exercised: 'plain' };
const BASES: Record<GoalVerdict['basis'], string> = {
  code: 'Decided in code',
  model: 'Decided by a model',
  words: "Decided by a model, on the agent's word alone",
  imported: 'Decided by the program that made the log',
};

interface Props {
  run: string;
  scenario: string;
  replicate: string;
  query: Route['query'];
}

export function ConversationPage({ run, scenario, replicate, query }: Props): JSX.Element {
  const filters = filtersIn(query);
  const view = useView('conversation', { run, scenario, replicate });
  const { data: neighbours } = useView('neighbours', { run, scenario, replicate, ...filters });
  const linkTo = (place?: RowPosition): string | undefined => place && links.conversation(run, place, filters);
  const [previous, next, list] = [
    linkTo(neighbours?.previous),
    linkTo(neighbours?.next),
    links.conversations(run, filters),
  ];
  useKeys({ k: () => previous && go(previous), j: () => next && go(next), escape: () => go(list) });
  useEffect(() => {
    document.querySelector('.turn.linked')?.scrollIntoView({ block: 'center' });
  }, [query.turn, view.data?.record.id]);
  return (
    <Loaded view={view}>
      {(report) => (
        <>
          <div class="heading">
            <h2>
              {report.record.scenario}
              {report.record.replicate > 0 && <span class="muted"> #{report.record.replicate}</span>}
            </h2>
            <StatusBadge passed={report.result.verdict?.passed} />
            <p class="note">{counted(report.result.turns, 'turn')}</p>
            <div class="tools">
              {!!neighbours?.position && (
                <a class="note" href={list}>
                  {grouped(neighbours.position)} of {grouped(neighbours.matching)}
                </a>
              )}
              <LinkButton to={previous}>
                Previous <kbd>K</kbd>
              </LinkButton>
              <LinkButton to={next}>
                Next <kbd>J</kbd>
              </LinkButton>
            </div>
          </div>
          <div class="beside" key={report.record.id}>
            <section class="card chat" aria-label="Transcript">
              {report.record.system_prompt && (
                <Fold name="System prompt" parts={[['Text', report.record.system_prompt]]} />
              )}
              {listTurns(report).map((turn) => (
                <div key={turn} class={`turn ${String(turn) === query.turn ? 'linked' : ''}`}>
                  <a
                    class="count small"
                    aria-label={`Turn ${turn}`}
                    href={links.conversation(run, report.record, { ...filters, turn })}
                  >
                    {turn}
                  </a>
                  <Turn of={report} turn={turn} terms={parseTerms(filters.q)} />
                </div>
              ))}
              <Ended {...report.record} />
            </section>
            <aside>
              <VerdictCard {...report} filters={filters} />
              <ScenarioCard {...report} />
            </aside>
          </div>
        </>
      )}
    </Loaded>
  );
}

function VerdictCard({ runId, record, result, filters }: ConversationReport & { filters: Filters }): JSX.Element {
  if (!result.verdict) return <Card title="Verdict" note="Nothing has scored this conversation." />;
  const { goal, checks } = result.verdict;
  return (
    <Card title="Verdict">
      <ul class="marked">
        <li>
          <Marked tone={TONES[goal.outcome]} label={goal.outcome} title="Goal">
            {joinLines(
              ...(goal.missing ?? []).map(({ reason }) => reason),
              BASES[goal.basis],
              goal.other_calls && `Other calls, of unknown effect: ${goal.other_calls.join(', ')}`,
            )}
          </Marked>
        </li>
        {checks.map(({ id, outcome, turn, reason, judged }) => (
          <li key={id}>
            <Marked tone={TONES[outcome]} label={titleCase(outcome)} title={id}>
              {joinLines(
                outcome !== 'pass' && outcome !== 'fail' && titleCase(outcome),
                reason,
                judged && 'Decided by a judge',
              )}
            </Marked>
            {turn !== undefined && <a href={links.conversation(runId, record, { ...filters, turn })}>Turn {turn}</a>}
          </li>
        ))}
      </ul>
    </Card>
  );
}

function ScenarioCard({ runId, scenario, record }: ConversationReport): JSX.Element {
  if (!scenario) return <Card title="Scenario" note="This conversation comes from a log, and has none." />;
  const { persona, goal, knows } = describeUser(scenario, record);
  const tags = scenario.tags.map((tag) => (
    <a key={tag} class="badge plain" href={links.conversations(runId, { tag })}>
      {tag}
    </a>
  ));
  return (
    <Card title="Scenario">
      <Facts
        rows={[
          ['Persona', persona],
          ['Goal', goal],
          ['Only the user knows', knows],
          ['Only the agent knows', formatFacts(resolveContext(scenario, record))],
          [
            'Never delivered',
            record.undelivered?.map(({ turn, line }) => `Turn ${turn}: ${describeLine(line)}`).join('\n'),
          ],
          ['Tags', tags.length > 0 && <span class="tags">{tags}</span>],
        ]}
      />
    </Card>
  );
}
