import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import type { Comparison } from '../../../features/compare/compare.ts';
import { flipText } from '../../../features/compare/render.ts';
import type { FlipView } from '../../data/comparison.ts';
import { links } from '../../links.ts';
import { snapshot, useView } from '../data.ts';
import { replace, useKeys } from '../navigation.ts';
import { Loaded, Mark, Notice, StandingBadge } from '../parts/basics.tsx';
import { useCapped } from '../parts/table.tsx';
import { Ended, Turn, turnsOf } from '../parts/transcript.tsx';
import { whole } from '../text.ts';

const SOURCES = {
  agent: 'the agent differs',
  user: 'the user differs',
  tools: 'a tool differs',
  ending: 'only one goes on',
};

interface Props {
  run: string;
  base: string;
  comparison: Comparison;
}

/** The scenarios that flipped, and the chosen one's two conversations. */
export function Flips({ run, base, comparison, chosen }: Props & { chosen?: string }): JSX.Element | null {
  const { flipped, gained, lost } = comparison;
  const scenario = chosen ?? flipped[0]?.scenario;
  const at = flipped.findIndex((flip) => flip.scenario === scenario);
  const [shown, more] = useCapped(flipped, 50, at);
  const step = (by: number): void =>
    flipped[at + by] && replace(links.comparison(run, base, flipped[at + by]?.scenario));
  useKeys({ j: () => step(1), k: () => step(-1) });
  useEffect(() => {
    const current = document.querySelector<HTMLElement>('.flips [aria-current]');
    current?.parentElement?.scrollTo({ top: current.offsetTop - current.parentElement.clientHeight / 2 });
  }, [scenario]);
  if (scenario === undefined) return null;
  return (
    <>
      {snapshot?.leftOut && <Notice>{snapshot.leftOut}</Notice>}
      <section class="card flush flips" aria-label="Flipped scenarios">
        <div class="list">
          <header>
            <h2>
              {whole(lost)} lost, {whole(gained)} gained
            </h2>
            <span class="keys">
              <kbd>J</kbd> <kbd>K</kbd>
            </span>
          </header>
          <nav aria-label="Scenarios">
            {shown.map((flip) => (
              <a
                key={flip.scenario}
                class="named"
                href={links.comparison(run, base, flip.scenario)}
                aria-current={flip.scenario === scenario || undefined}
              >
                <Mark tone={flip.change === 'lost' ? 'bad' : 'good'} label={flip.change} />
                <div>
                  <b>{flip.scenario}</b>
                  <p class="note">{flipText(flip)}</p>
                </div>
              </a>
            ))}
            {more}
          </nav>
        </div>
        <div class="sides">
          <Chosen run={run} base={base} comparison={comparison} scenario={scenario} />
        </div>
      </section>
    </>
  );
}

function Chosen({ comparison, ...input }: Props & { scenario: string }): JSX.Element {
  return (
    <Loaded view={useView('flip', input)}>
      {(view) => <SideBySide key={view.flip.scenario} view={view} comparison={comparison} />}
    </Loaded>
  );
}

function SideBySide({ view, comparison }: { view: FlipView; comparison: Comparison }): JSX.Element {
  const { flip, parting } = view;
  const sides = (['base', 'candidate'] as const).map((which) => ({ which, report: view[which] }));
  const held = sides.flatMap(({ which, report }) => (report ? { which, report, turns: turnsOf(report) } : []));
  const turns = [...new Set(held.flatMap(({ turns }) => turns))].sort((a, b) => a - b);
  const shared = turns.filter((turn) => turn < (parting?.turn ?? 0));
  const row = (turn: number): JSX.Element => (
    <div key={turn} class={`turn both ${turn === parting?.turn ? 'parting' : ''}`}>
      <span class="count">{turn}</span>
      {held.map(({ which, report, turns }) => (
        <div key={which} data-side={which}>
          {turns.includes(turn) && <Turn of={report} turn={turn} />}
          {turns.at(-1) === turn && <Ended of={report} />}
        </div>
      ))}
    </div>
  );
  return (
    <>
      <header class="turn both">
        <span />
        {sides.map(({ which, report }) => (
          <div key={which}>
            <span class="note">{which === 'base' ? 'Base' : 'Candidate'}</span> <b>{comparison[which].system}</b>{' '}
            {report ? (
              <StandingBadge passed={report.result.verdict?.passed} />
            ) : (
              <span class="note">A baseline keeps no conversations</span>
            )}
            {report && !snapshot && <a href={links.conversation(report.runId, report.record)}>Open</a>}
          </div>
        ))}
      </header>
      {shared.length > 0 && (
        <details class="shared">
          <summary>The same in both until turn {parting?.turn}</summary>
          {shared.map(row)}
        </details>
      )}
      <p class="parts">
        {parting ? `They part at turn ${parting.turn}, where ${SOURCES[parting.source]}` : flip.reason}
      </p>
      {turns.slice(shared.length).map(row)}
    </>
  );
}
