import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Rate } from '../../../features/metrics/completion.ts';
import { countOf, range } from '../../../format/numbers.ts';
import { whole } from '../text.ts';
import { Plot, ShareGrid, scale } from './plot.tsx';

const [LEFT, TOP, BOTTOM, LINE] = [58, 10, 160, 19];

export interface CurvePoint {
  turn: string;
  rate: Rate;
  /** The conversations that had this turn. */
  talking: number;
  /** Marks a turn at which something broke. */
  isBreach?: boolean;
  remarks: string[];
}

interface CurveProps {
  label: string;
  /** What a conversation that counts has done: "Kept". */
  counted: string;
  points: CurvePoint[];
  /** The point that is read out at first. */
  start: number;
}

/** A rate by turn in its interval, over a table of each turn's own counts. */
export function Curve({ label, counted, points, start }: CurveProps): JSX.Element {
  const [chosen, choose] = useState<number>();
  const at = Math.min(chosen ?? start, points.length - 1);
  const point = points[at];
  const rows: [string, (point: CurvePoint) => string][] = [
    ['Turn', ({ turn }) => turn],
    [counted, ({ rate }) => whole(rate.passed)],
    ['Out of', ({ rate }) => whole(rate.of)],
    ['Talking', ({ talking }) => whole(talking)],
  ];
  function onKeyDown({ key }: KeyboardEvent): void {
    if (key === 'ArrowLeft' || key === 'ArrowRight') choose(Math.max(0, at + (key === 'ArrowLeft' ? -1 : 1)));
  }
  const reading =
    point &&
    `${countOf(point.rate)} ${counted.toLowerCase()} (${range(point.rate.interval, point.rate.of)}). ${point.remarks.join(' ')}`;
  return (
    <div
      class="curve"
      role="slider"
      tabIndex={0}
      aria-label={label}
      aria-valuenow={at}
      aria-valuetext={`Turn ${point?.turn}: ${reading}`}
      onKeyDown={onKeyDown}
    >
      <Plot label={label} height={BOTTOM + 4 * LINE + 10}>
        {(width) => {
          const column = (width - LEFT) / points.length;
          const x = (index: number): number => LEFT + (index + 0.5) * column;
          const y = scale([0, 1], [BOTTOM, TOP]);
          const every = Math.ceil((12 + 7 * whole(points.at(-1)?.rate.of ?? 0).length + 4) / column);
          const line = (pick: (rate: Rate) => number): string[] =>
            points.map(({ rate }, index) => `${x(index)},${y(pick(rate))}`);
          const band = [...line(({ interval }) => interval[1]), ...line(({ interval }) => interval[0]).reverse()];
          return (
            <>
              <rect class="cursor" x={x(at) - column / 2} width={column} y={0} height={BOTTOM + 4 * LINE + 10} rx={5} />
              <ShareGrid y={y} left={LEFT} right={width} />
              <polygon class="span" points={band.join(' ')} />
              <polyline class="stroke" points={line(({ passed, of }) => passed / of).join(' ')} />
              {rows.map(([name], row) => (
                <text
                  key={name}
                  class={row === 0 ? 'strong' : ''}
                  x={LEFT - 8}
                  y={BOTTOM + (row + 1) * LINE + 1}
                  text-anchor="end"
                >
                  {name}
                </text>
              ))}
              {points.map((each, index) => (
                <g key={each.turn} class={each.isBreach ? 'bad' : ''} onPointerEnter={() => choose(index)}>
                  <rect class="target" x={x(index) - column / 2} width={column} y={0} height="100%" />
                  {(column > 10 || index === at) && (
                    <circle class="dot" cx={x(index)} cy={y(each.rate.passed / each.rate.of)} r={4} />
                  )}
                  {index % every === 0 &&
                    rows.map(([name, spell], row) => (
                      <text
                        key={name}
                        class={row === 0 ? 'strong' : ''}
                        x={x(index)}
                        y={BOTTOM + (row + 1) * LINE + 1}
                        text-anchor="middle"
                      >
                        {spell(each)}
                      </text>
                    ))}
                </g>
              ))}
            </>
          );
        }}
      </Plot>
      <p class="reading">
        <b>Turn {point?.turn}:</b> {reading}
      </p>
    </div>
  );
}
