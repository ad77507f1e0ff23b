import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import type { ConversationReport } from '../../../features/runs/conversation.ts';
import type { GoalVerdict, Outcome } from '../../../record/verdict.ts';
import { describeFacts, describeGoal } from '../../../scenario/describe.ts';
import { counted } from '../../../util/text.ts';
import { type Filters, type RowPosition, termsOf } from '../../data/search.ts';
import { links } from '../../links.ts';
import { useView } from '../data.ts';
import { go, type Route, useKeys } from '../navigation.ts';
import { Card, Facts, Loaded, Mark, StandingBadge, Step, type Tone } from '../parts/basics.tsx';
import { Ended, Fold, Turn, turnsOf } from '../parts/transcript.tsx';
import { titled, whole } from '../text.ts';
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
  const { data: around } = useView('neighbours', { run, scenario, replicate, ...filters });
  const linkTo = (place?: RowPosition): string | undefined => place && links.conversation(run, place, filters);
  const [previous, next, list] = [linkTo(around?.previous), linkTo(around?.next), links.conversations(run, filters)];
  useKeys({ k: () => previous && go(previous), j: () => next && go(next), escape: () => go(list) });
  useEffect(() => {
    document.querySelector('.turn.aimed')?.scrollIntoView({ block: 'center' });
  }, [query.turn, view.data?.record.id]);
  return (
    <Loaded view={view}>
      {(report) => (
        <>
          <div class="heading">
            <h2 class="title">
              {report.record.scenario}
              {report.record.replicate > 0 && <span class="muted"> #{report.record.replicate}</span>}
            </h2>
            <StandingBadge passed={report.result.verdict?.passed} />
            <p class="note">{counted(report.result.turns, 'turn')}</p>
            <div class="tools">
              {!!around?.position && (
                <a class="note" href={list}>
                  {whole(around.position)} of {whole(around.matching)}
                </a>
              )}
              <Step to={previous}>
                Previous <kbd>K</kbd>
              </Step>
              <Step to={next}>
                Next <kbd>J</kbd>
              </Step>
            </div>
          </div>
          <div class="beside" key={report.record.id}>
            <section class="card chat" aria-label="Transcript">
              {report.record.system_prompt && (
                <Fold name="System prompt" parts={[['Text', report.record.system_prompt]]} />
              )}
              {turnsOf(report).map((turn) => (
                <div key={turn} class={`turn ${String(turn) === query.turn ? 'aimed' : ''}`}>
                  <a
                    class="count"
                    aria-label={`Turn ${turn}`}
                    href={links.conversation(run, report.record, { ...filters, turn })}
                  >
                    {turn}
                  </a>
                  <Turn of={report} turn={turn} terms={termsOf(filters.q)} />
                </div>
              ))}
              <Ended of={report} />
            </section>
            <aside>
              <VerdictCard run={run} report={report} filters={filters} />
              <ScenarioCard run={run} report={report} />
            </aside>
          </div>
        </>
      )}
    </Loaded>
  );
}

function VerdictCard(props: { run: string; report: ConversationReport; filters: Filters }): JSX.Element {
  const { record, result } = props.report;
  if (!result.verdict) return <Card title="Verdict" note="Nothing has scored this conversation." />;
  const { goal, checks } = result.verdict;
  return (
    <Card title="Verdict">
      <ul class="marked">
        <li>
          <Mark tone={TONES[goal.outcome]} label={goal.outcome} />
          <div>
            <b>Goal</b>
            <p class="note">{[...(goal.missing ?? []).map(({ reason }) => reason), BASES[goal.basis]].join('\n')}</p>
            {goal.other_calls && <p class="note">Other calls, of unknown effect: {goal.other_calls.join(', ')}</p>}
          </div>
        </li>
        {checks.map(({ id, outcome, turn, reason, judged }) => (
          <li key={id}>
            <Mark tone={TONES[outcome]} label={titled(outcome)} />
            <div>
              <b>{id}</b>
              <p class="note">
                {[outcome !== 'pass' && outcome !== 'fail' && titled(outcome), reason, judged && 'Decided by a judge']
                  .filter(Boolean)
                  .join('\n')}
              </p>
            </div>
            {turn !== undefined && (
              <a href={links.conversation(props.run, record, { ...props.filters, turn })}>Turn {turn}</a>
            )}
          </li>
        ))}
      </ul>
    </Card>
  );
}

function ScenarioCard({ run, report: { scenario, record } }: { run: string; report: ConversationReport }): JSX.Element {
  if (!scenario) return <Card title="Scenario" note="This conversation comes from a log, and has none." />;
  const listed = (facts: typeof scenario.facts): string => describeFacts(facts).replace(/^- /gm, '');
  const tags = scenario.tags.map((tag) => (
    <a key={tag} class="badge" href={links.conversations(run, { tag })}>
      {tag}
    </a>
  ));
  return (
    <Card title="Scenario">
      <Facts
        rows={[
          ['Persona', scenario.persona],
          ['Goal', [scenario.intent, describeGoal(scenario.goal)].filter(Boolean).join('\n')],
          ['Only the user knows', listed({ ...scenario.facts, ...record.facts })],
          ['Only the agent knows', listed({ ...scenario.context, ...record.context })],
          ['Never delivered', record.undelivered?.map(({ turn, line }) => `Turn ${turn}: ${line}`).join('\n')],
          ['Tags', tags.length > 0 && <span class="tags">{tags}</span>],
        ]}
      />
    </Card>
  );
}
