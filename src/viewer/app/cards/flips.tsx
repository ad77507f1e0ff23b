import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import { type Comparison, flipText } from '../../../features/compare/index.ts';
import { shorten } from '../../../redact/cut.ts';
import { capitalize, grouped } from '../../../util/text.ts';
import type { FlipView } from '../../data/comparison.ts';
import { links } from '../../links.ts';
import { snapshot } from '../data.ts';
import { replace, useKeys } from '../navigation.ts';
import { Marked, Notice, StatusBadge, View } from '../parts/basics.tsx';
import { Reasons } from '../parts/reasons.tsx';
import { useShowMore } from '../parts/table.tsx';
import { Ended, listTurns, Turn } from '../parts/transcript.tsx';
import { useRemembered } from '../places.ts';
import { joinLines } from '../text.ts';

interface Props {
  run: string;
  base: string;
  comparison: Comparison;
  chosen?: string;
}

/** The scenarios that flipped, and the chosen one's two conversations. */
export function Flips({ run, base, comparison, chosen }: Props): JSX.Element | null {
  const { flipped, gained, lost } = comparison;
  const scenario = chosen ?? flipped[0]?.scenario;
  const at = flipped.findIndex((flip) => flip.scenario === scenario);
  const [shown, more] = useShowMore(flipped, 50, at);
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
              {grouped(lost)} lost, {grouped(gained)} gained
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
                <Marked tone={flip.change === 'lost' ? 'bad' : 'good'} label={flip.change} title={flip.scenario}>
                  {joinLines(
                    flipText(flip),
                    flip.reason && `${flip.change === 'gained' ? 'In the base · ' : ''}${shorten(flip.reason, 110)}`,
                  )}
                </Marked>
              </a>
            ))}
            {more}
          </nav>
        </div>
        <div class="sides">
          <View name="flip" input={{ run, base, scenario }}>
            {(view) => <SideBySide key={view.flip.scenario} view={view} comparison={comparison} />}
          </View>
        </div>
      </section>
    </>
  );
}

function SideBySide({ view, comparison }: { view: FlipView; comparison: Comparison }): JSX.Element {
  const { flip, divergence } = view;
  const sides = (['base', 'candidate'] as const).map((which) => ({ which, report: view[which] }));
  const present = sides.flatMap(({ which, report }) => (report ? { which, report, turns: listTurns(report) } : []));
  const turns = [...new Set(present.flatMap(({ turns }) => turns))].sort((a, b) => a - b);
  const shared = turns.filter((turn) => turn < (divergence?.turn ?? 0));
  const [showsShared, setShowsShared] = useRemembered(`shared ${flip.scenario}`, false);
  const row = (turn: number): JSX.Element => (
    <div key={turn} class={`turn both ${turn === divergence?.turn ? 'diverging' : ''}`}>
      <span class="count small">{turn}</span>
      {present.map(({ which, report, turns }) => (
        <div key={which} data-side={which}>
          {turns.includes(turn) && <Turn of={report} turn={turn} />}
          {turns.at(-1) === turn && <Ended {...report.record} />}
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
              <StatusBadge passed={report.result.verdict?.passed} />
            ) : (
              <span class="note">A baseline keeps no conversations</span>
            )}
            {report && (!snapshot || which === 'candidate') && (
              <a href={links.conversation(report.runId, report.record)}>Open</a>
            )}
          </div>
        ))}
      </header>
      <div class="turn both">
        <span />
        {present.map(({ which, report }) => (
          <div key={which} data-side={which}>
            <Reasons report={report} />
          </div>
        ))}
      </div>
      {shared.length > 0 && (
        <details class="shared" open={showsShared} onToggle={(event) => setShowsShared(event.currentTarget.open)}>
          <summary>The same in both until turn {divergence?.turn}</summary>
          {shared.map(row)}
        </details>
      )}
      <p class="divergence">{capitalize(flipText({ ...flip, parting: divergence ?? flip.parting }))}</p>
      {turns.slice(shared.length).map(row)}
    </>
  );
}
