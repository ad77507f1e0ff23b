import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { type CoveredRule, coverageText } from '../../../features/policy/index.ts';
import type { PolicyMap } from '../../data/policy.ts';
import type { ScenarioTally } from '../../data/search.ts';
import { links } from '../../links.ts';
import { RowsCard } from '../cards/rows.tsx';
import { useView, type ViewData } from '../data.ts';
import { replace } from '../navigation.ts';
import { Badge, Card, Empty, Loaded, Mark, Notice, type Tone, View } from '../parts/basics.tsx';
import { ScenarioResult } from '../parts/replicates.tsx';
import { useShowMore } from '../parts/table.tsx';

type TallyOf = (rule: string, scenario: string) => ScenarioTally | undefined;

interface Props {
  run: string;
  /** One of `FILTERS`. */
  show?: string;
}

const FILTERS: [key: string, name: string, keeps: (rule: CoveredRule, tallyOf: TallyOf) => boolean][] = [
  ['', 'All', () => true],
  [
    'failing',
    'With failures',
    ({ id, scenarios }, tallyOf) => scenarios.some((one) => toneOf(tallyOf(id, one)) === 'bad'),
  ],
  ['untested', 'No scenario', ({ scenarios }) => scenarios.length === 0],
];

export function PolicyPage({ run, show }: Props): JSX.Element {
  return (
    <View name="ruleResults" input={{ run }}>
      {(ofRun) => <WithProject run={run} show={show} {...ofRun} />}
    </View>
  );
}

/** Loading a large project takes seconds, so the run's own scenarios are shown until then. */
function WithProject({ run, show, results, preview }: Props & ViewData<'ruleResults'>): JSX.Element {
  // Once, because a growing run would have the project loaded every second.
  const current = useView('policy', {}, true);
  const tallyOf = useMemo((): TallyOf => {
    const tallies = new Map(results.map(({ rule, scenario, tally }) => [`${rule} ${scenario}`, tally]));
    return (rule, scenario) => tallies.get(`${rule} ${scenario}`);
  }, [results]);
  const isPreview = !current.data && !current.error;
  return (
    <Loaded view={isPreview && preview ? { data: preview } : current}>
      {(map) => <Sections run={run} show={show} map={map} isPreview={isPreview} tallyOf={tallyOf} />}
    </Loaded>
  );
}

function Sections(props: Props & { map: PolicyMap; isPreview: boolean; tallyOf: TallyOf }): JSX.Element {
  const { run, show, map, isPreview, tallyOf } = props;
  const { rules, errors, outdated, added } = map;
  const groups = FILTERS.map(([key, name, keeps]) => ({
    key,
    name,
    kept: (rules ?? []).filter((rule) => keeps(rule, tallyOf)),
  }));
  const chosen = groups.find(({ key }) => key === show) ?? groups[0];
  const [shown, more] = useShowMore(chosen?.kept ?? [], 100);
  const filters = groups.map(({ key, name, kept }) => (
    <button key={key} type="button" aria-pressed={key === chosen?.key} onClick={() => replace(links.policy(run, key))}>
      {name} <span class="muted">{kept.length}</span>
    </button>
  ));
  return (
    <>
      {errors.length > 0 && (
        <Notice tone="bad">
          {['The project has errors, so scenarios or rules may be missing here.', ...errors.slice(0, 5)].join('\n')}
        </Notice>
      )}
      <RowsCard
        title="Written for a rule that has changed"
        headings={['Scenario', 'Because']}
        rows={outdated.map(({ scenario = '', message }) => [scenario, message])}
      />
      {rules ? (
        <Card
          title="Policy"
          note={
            isPreview
              ? "These are this run's scenarios. Reading the project as it is now…"
              : `${coverageText(rules)}. The rules and scenarios are the project's as it is now, and the results are this run's.`
          }
          tools={<div class="segments">{filters}</div>}
        >
          <ul class="policy">
            {shown.map((rule) => (
              <RuleItem key={rule.id} run={run} rule={rule} isNew={added.includes(rule.id)} tallyOf={tallyOf} />
            ))}
          </ul>
          {shown.length === 0 && <p class="note">There is no such rule.</p>}
          {more}
        </Card>
      ) : (
        errors.length === 0 && (
          <Empty title="No scenarios have been generated from a policy">
            Make some with <code>sparring scenarios generate</code>.
          </Empty>
        )
      )}
    </>
  );
}

function RuleItem(props: { run: string; rule: CoveredRule; isNew: boolean; tallyOf: TallyOf }): JSX.Element {
  const { id, text, file, line, scenarios } = props.rule;
  const [shown, more] = useShowMore(
    scenarios
      .map((scenario) => ({ scenario, tally: props.tallyOf(id, scenario) }))
      .sort((a, b) => Number(toneOf(b.tally) === 'bad') - Number(toneOf(a.tally) === 'bad')),
    6,
  );
  return (
    <li>
      <div>
        <p dir="auto">{text}</p>
        <p class="small">
          {file}:{line} · <code>{id}</code>
        </p>
      </div>
      <div>
        {scenarios.length === 0 && <Badge tone="warn">{props.isNew ? 'New, with no scenario' : 'No scenario'}</Badge>}
        {shown.map(({ scenario, tally }) => (
          <p key={scenario} class="tested">
            <Mark tone={toneOf(tally)} />
            {tally ? <a href={links.scenario(props.run, scenario)}>{scenario}</a> : <span>{scenario}</span>}
            <span class="note">{tally ? <ScenarioResult tally={tally} /> : 'Not run for this rule'}</span>
          </p>
        ))}
        {more}
      </div>
    </li>
  );
}

function toneOf(tally?: ScenarioTally): Tone {
  if (!tally) return 'plain';
  if (tally.passed < tally.of) return 'bad';
  return tally.of > 0 && tally.unscored === 0 ? 'good' : 'plain';
}
