import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import { type Route, replace } from '../navigation.ts';
import { DisagreementsPage } from './disagreements.tsx';
import { QuestionsPage } from './questions.tsx';
import { QueuePage } from './queue.tsx';

/** Set when the viewer serves only raters. */
const RATER_START = document.querySelector<HTMLMetaElement>('meta[name=rater-start]')?.content;

/** The pages that stand outside the run's frame, because that leads to verdicts. Undefined for any other address. */
export function raterPageAt({ path: [, run, tab, criterion], query }: Route): JSX.Element | undefined {
  const key = `${run} ${criterion}`;
  if (run && tab === 'rate') return <QuestionsPage key={run} run={run} />;
  if (run && tab === 'label' && criterion)
    return <QueuePage key={key} run={run} criterion={criterion} item={query.item} />;
  if (RATER_START) return <Redirect to={RATER_START} />;
  if (run && tab === 'settle' && criterion) return <DisagreementsPage key={key} run={run} criterion={criterion} />;
}

function Redirect({ to }: { to: string }): null {
  useEffect(() => replace(to));
  return null;
}
