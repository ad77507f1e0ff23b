import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Rate } from '../../../features/metrics/index.ts';
import { countOf, range } from '../../../format/numbers.ts';
import { grouped } from '../../../util/text.ts';
import { columnScale, Plot, ShareGrid, scale } from './plot.tsx';

const [LEFT, TOP, BOTTOM, LINE] = [58, 10, 160, 19];
const HEIGHT = BOTTOM + 4 * LINE + 10;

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
  /** The label of the counted conversations, such as "Kept". */
  counted: string;
  points: CurvePoint[];
  /** The index of the point that is described at first. */
  start: number;
}

/** A rate by turn in its interval, over a table of each turn's own counts. */
export function Curve({ label, counted, points, start }: CurveProps): JSX.Element {
  const [chosen, choose] = useState<number>();
  const at = Math.min(chosen ?? start, points.length - 1);
  const point = points[at];
  const cells = (x: number, texts: string[], anchor?: 'end'): JSX.Element[] =>
    texts.map((text, row) => (
      <text key={row} class={row === 0 ? 'strong' : ''} x={x} y={BOTTOM + (row + 1) * LINE + 1} text-anchor={anchor}>
        {text}
      </text>
    ));
  function onKeyDown({ key }: KeyboardEvent): void {
    if (key === 'ArrowLeft' || key === 'ArrowRight') choose(Math.max(0, at + (key === 'ArrowLeft' ? -1 : 1)));
  }
  const caption =
    point &&
    `${countOf(point.rate)} ${counted.toLowerCase()} (${range(point.rate.interval, point.rate.of)}). ${point.remarks.join(' ')}`;
  return (
    <div
      class="curve"
      role="slider"
      tabIndex={0}
      aria-label={label}
      aria-valuenow={at}
      aria-valuetext={`Turn ${point?.turn}: ${caption}`}
      onKeyDown={onKeyDown}
    >
      <Plot label={label} height={HEIGHT}>
        {(width) => {
          const [column, x] = columnScale(LEFT, width, points.length);
          const y = scale([0, 1], [BOTTOM, TOP]);
          const every = Math.ceil((12 + 7 * grouped(points.at(-1)?.rate.of ?? 0).length + 4) / column);
          const line = (pick: (rate: Rate) => number): string[] =>
            points.map(({ rate }, index) => `${x(index)},${y(pick(rate))}`);
          const band = [...line(({ interval }) => interval[1]), ...line(({ interval }) => interval[0]).reverse()];
          return (
            <>
              <rect class="cursor" x={x(at) - column / 2} width={column} y={0} height={HEIGHT} rx={5} />
              <ShareGrid y={y} left={LEFT} right={width} />
              <polygon class="span" points={band.join(' ')} />
              <polyline class="stroke" points={line(({ passed, of }) => passed / of).join(' ')} />
              {cells(LEFT - 8, ['Turn', counted, 'Out of', 'Talking'], 'end')}
              {points.map(({ turn, rate, talking, isBreach }, index) => (
                <g key={turn} class={isBreach ? 'bad' : ''} onPointerEnter={() => choose(index)}>
                  <rect class="target" x={x(index) - column / 2} width={column} y={0} height="100%" />
                  {(column > 10 || index === at) && (
                    <circle class="dot" cx={x(index)} cy={y(rate.passed / rate.of)} r={4} />
                  )}
                  {index % every === 0 && cells(x(index), [turn, ...[rate.passed, rate.of, talking].map(grouped)])}
                </g>
              ))}
            </>
          );
        }}
      </Plot>
      <p class="caption note">
        <b>Turn {point?.turn}:</b> {caption}
      </p>
    </div>
  );
}
