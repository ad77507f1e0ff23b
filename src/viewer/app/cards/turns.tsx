import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Endings } from '../../../features/metrics/index.ts';
import { endingsText, type TurnProfile } from '../../../features/summary/index.ts';
import { countOf, percent } from '../../../format/numbers.ts';
import { counted, grouped } from '../../../util/text.ts';
import { Card, Select } from '../parts/basics.tsx';
import { Curve } from '../plots/curve.tsx';

export function TurnCards(profile: TurnProfile): JSX.Element | null {
  if (profile.goal.length === 0) return null;
  return (
    <div class="pair">
      <GoalCard {...profile} />
      <AdherenceCard {...profile} />
    </div>
  );
}

function endedBefore(ended: Endings): string {
  return Object.keys(ended).length > 0 ? `Ended before: ${endingsText(ended).replaceAll('_', ' ')}.` : '';
}

function GoalCard({ goal, toGoal, recovery }: TurnProfile): JSX.Element {
  const points = goal.map(({ turn, reached, talking, progress, ended }) => ({
    turn: String(turn),
    rate: reached,
    talking,
    remarks: [
      progress ? `Those still talking had met ${percent(progress.mean, progress.of)} of it.` : '',
      endedBefore(ended),
    ],
  }));
  const recoveries = recovery.map(
    ({ resumesGoal, recovered }) => `${countOf(recovered)}${resumesGoal ? '' : ' unprompted'}`,
  );
  const notes = [
    toGoal && `Median ${counted(toGoal.median, 'turn')}.`,
    recoveries.length > 0 && `Recovered after an interruption: ${recoveries.join(', ')}.`,
  ];
  return (
    <Card title="Goal reached, by turn" note={notes.filter(Boolean).join(' ')}>
      <Curve
        label="Goal reached, by turn"
        counted="Reached"
        points={points}
        start={Math.ceil(toGoal?.median ?? 1) - 1}
      />
    </Card>
  );
}

function AdherenceCard({ adherence }: TurnProfile): JSX.Element | null {
  const [name, setName] = useState<string>();
  const [wantsSince, setSince] = useState(false);
  const check = adherence.find(({ check }) => check === name) ?? adherence[0];
  if (!check) return null;
  const isSince = wantsSince && check.sinceStated.length > 0;
  const turns = isSince ? check.sinceStated : check.byTurn;
  const points = turns.map(({ turn, kept, talking, broken, ended }) => ({
    turn: `${isSince ? '+' : ''}${turn}`,
    rate: kept,
    talking: talking.of,
    isBreach: broken > 0,
    remarks: [broken > 0 ? `${grouped(broken)} broke it here.` : '', endedBefore(ended)],
  }));
  const mostBroken = Math.max(...turns.map(({ broken }) => broken));
  return (
    <Card
      title="Adherence"
      note={check.statedAt ? `Stated at turn ${check.statedAt}.` : 'The share that has not yet broken it.'}
      tools={
        <>
          <Select
            label="Check"
            value={check.check}
            options={adherence.map(({ check }) => [check, check])}
            onChange={setName}
          />
          {check.sinceStated.length > 0 && (
            <Select
              label="Axis"
              value={isSince ? 'since' : 'turn'}
              options={Object.entries({ turn: 'By turn', since: 'Since stated' })}
              onChange={(axis) => setSince(axis === 'since')}
            />
          )}
        </>
      }
    >
      {points.length > 0 && (
        <Curve
          key={check.check + isSince}
          label={`Adherence to ${check.check}`}
          counted="Kept"
          points={points}
          start={turns.findIndex(({ broken }) => broken === mostBroken)}
        />
      )}
    </Card>
  );
}
