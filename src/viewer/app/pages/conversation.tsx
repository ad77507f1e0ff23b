import type { JSX } from 'preact';
import { useLayoutEffect, useMemo } from 'preact/hooks';
import { qualifyPass } from '../../../features/metrics/index.ts';
import type { ConversationReport } from '../../../features/runs/index.ts';
import { isCutShort, isUnscoredEnding } from '../../../record/ending.ts';
import type { GoalVerdict, Outcome } from '../../../record/verdict.ts';
import { shorten } from '../../../redact/cut.ts';
import { counted, grouped } from '../../../util/text.ts';
import { type Filters, MAX_REPLICATE_MARKS, type Neighbours, type RowPosition } from '../../data/search.ts';
import { parseTerms } from '../../data/terms.ts';
import { links } from '../../links.ts';
import { CostCard } from '../cards/breakdown.tsx';
import { FaultsCard } from '../cards/faults.tsx';
import { PinCard } from '../cards/pin.tsx';
import { ScenarioCard } from '../cards/scenario.tsx';
import { snapshot, useView } from '../data.ts';
import { filtersIn, go, type Route, useKeys } from '../navigation.ts';
import { BackButton } from '../parts/back-button.tsx';
import { Button, Card, LinkButton, Loaded, Marked, StatusBadge, type Tone } from '../parts/basics.tsx';
import { Terms } from '../parts/highlighted.tsx';
import { Reasons } from '../parts/reasons.tsx';
import { Replicates, ScenarioResult } from '../parts/replicates.tsx';
import { Ended, Fold, listTurns, Turn } from '../parts/transcript.tsx';
import { findOrigin, type Place, placeInList, useRemembered } from '../places.ts';
import { endingText, joinLines, titleCase } from '../text.ts';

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
  const terms = useMemo(() => parseTerms(filters.q), [filters.q]);
  const view = useView('conversation', { run, scenario, replicate });
  const { data: neighbours } = useView('neighbours', { run, scenario, replicate, ...filters });
  const linkTo = (place?: RowPosition): string | undefined => place && links.conversation(run, place, filters);
  const [previous, next] = [linkTo(neighbours?.previous), linkTo(neighbours?.next)];
  const back = wayBack(run, scenario, filters, neighbours);
  useKeys({ k: () => previous && go(previous), j: () => next && go(next) });
  useLayoutEffect(() => {
    const showTurn = (): void => document.querySelector('.turn.linked')?.scrollIntoView({ block: 'center' });
    // A link to the turn that is linked already changes no address.
    const onClick = ({ target }: MouseEvent): void => {
      if (target instanceof HTMLAnchorElement && target.href === location.href) showTurn();
    };
    showTurn();
    addEventListener('click', onClick);
    return () => removeEventListener('click', onClick);
  }, [query.turn, view.data?.record.id]);
  return (
    <Loaded view={view}>
      {(report) => (
        <Terms.Provider value={terms}>
          <div class="heading">
            <h2>{report.record.scenario}</h2>
            <StatusBadge passed={report.result.verdict?.passed} />
            <p class="note">
              {[qualifyPass(report.result.verdict), counted(report.result.turns, 'turn')].filter(Boolean).join(' · ')}
            </p>
            <div class="tools">
              {!!neighbours?.position && (
                <span class="note">
                  {grouped(neighbours.position)} of {grouped(neighbours.matching)}
                </span>
              )}
              <BackButton to={back} />
              <LinkButton to={previous}>
                Previous <kbd>K</kbd>
              </LinkButton>
              <LinkButton to={next}>
                Next <kbd>J</kbd>
              </LinkButton>
            </div>
          </div>
          <OtherReplicates run={run} report={report} filters={filters} />
          <Reasons report={report} linkTo={(turn) => links.conversation(run, report.record, { ...filters, turn })} />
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
                  <Turn of={report} turn={turn} />
                </div>
              ))}
              <Ended {...report.record} />
            </section>
            <aside>
              <VerdictCard {...report} filters={filters} />
              <FaultsCard
                report={report}
                linkTo={(turn) => links.conversation(run, report.record, { ...filters, turn })}
              />
              <PinCard {...report} />
              <ScenarioCard {...report} />
            </aside>
          </div>
          {(report.cost.roles.length > 0 || report.cost.saved.calls > 0) && <CostCard {...report.cost} />}
          {report.otherAttempts.map((attempt) => (
            <OtherAttempt key={attempt.result.at[0]} report={attempt} />
          ))}
        </Terms.Provider>
      )}
    </Loaded>
  );
}

/** The page that led here. J and K may have moved on from there, so a list opens at the row of this scenario. */
function wayBack(run: string, scenario: string, filters: Filters, neighbours?: Neighbours): Place {
  const origin = findOrigin();
  const isFromList = !origin || /\/conversations(\?|$)/.test(origin.link);
  if (origin && !(isFromList && neighbours?.position)) return origin;
  const page = neighbours && neighbours.page > 1 ? neighbours.page : undefined;
  return placeInList(links.conversations(run, { ...filters, page }), scenario);
}

function OtherReplicates(props: { run: string; report: ConversationReport; filters: Filters }): JSX.Element | null {
  const { run, report, filters } = props;
  const { scenario, replicate } = report.record;
  const { data: rows = [] } = useView('replicates', { run, scenario });
  const at = rows.findIndex((row) => row.scenario === scenario && row.replicate === replicate);
  const tally = rows[at]?.tally;
  const hasOthers = tally && tally.of + tally.unscored > 1;
  if (!hasOthers && (snapshot || !report.scenario)) return null;
  const from = Math.max(0, Math.min(at - MAX_REPLICATE_MARKS / 2, rows.length - MAX_REPLICATE_MARKS));
  return (
    <nav class="filters siblings" aria-label="Replicates">
      {(hasOthers || replicate > 0) && <b>Replicate {replicate}</b>}
      {hasOthers && (
        <>
          <Replicates
            run={run}
            marks={rows.slice(from, from + MAX_REPLICATE_MARKS)}
            total={rows.length}
            current={replicate}
            filters={filters}
          />
          <ScenarioResult tally={tally} />
        </>
      )}
      <a href={links.scenario(run, scenario)}>{snapshot ? 'All its replicates' : 'History of this scenario'}</a>
    </nav>
  );
}

function OtherAttempt({ report }: { report: ConversationReport }): JSX.Element {
  const [isOpen, setOpen] = useRemembered(`attempt ${report.result.at[0]}`, false);
  return (
    <Card
      title="Another attempt broke a check"
      note="It was retried, or went on after the conversation's end."
      tools={
        <Button aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          {isOpen ? 'Hide' : 'Read it'}
        </Button>
      }
    >
      {isOpen && listTurns(report).map((turn) => <Turn key={turn} of={report} turn={turn} />)}
    </Card>
  );
}

function VerdictCard({
  runId,
  scenario,
  record,
  result,
  filters,
}: ConversationReport & { filters: Filters }): JSX.Element {
  if (!result.verdict) return <Card title="Verdict" note="Nothing has scored this conversation." />;
  const { goal, checks } = result.verdict;
  return (
    <Card title="Verdict">
      <ul class="marked">
        {isCutShort(result.ending) && (
          <li>
            <Marked
              tone={isUnscoredEnding(result.ending) ? 'warn' : 'bad'}
              label="Cut short"
              title={endingText(result.ending)}
            >
              {shorten(result.error ?? '', 300)}
            </Marked>
          </li>
        )}
        <li>
          <Marked tone={scenario ? TONES[goal.outcome] : 'plain'} label={goal.outcome} title="Goal">
            {joinLines(
              ...(goal.missing ?? []).map(({ reason }) => reason),
              scenario || goal.outcome !== 'undecided' ? BASES[goal.basis] : 'A log has none',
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
