import type { JSX } from 'preact';
import type { Comparison } from '../../../features/compare/index.ts';
import type { Rate } from '../../../features/metrics/index.ts';
import { differenceText, percent, points, range, signedPoints } from '../../../format/numbers.ts';
import type { Interval } from '../../../stats/interval.ts';
import type { Column } from '../parts/table.tsx';
import { Axis, Plot, QUARTERS, type Scale, scale, ticksTo } from './plot.tsx';

interface WhiskerProps {
  x: Scale;
  y: number;
  value: number;
  interval: Interval;
  format(value: number): string;
}

/** An estimate in its interval. The ends are labelled where there is room. */
function Whisker({ x, y, value, interval, format }: WhiskerProps): JSX.Element {
  const [low, high] = [x(interval[0]), x(interval[1])];
  const hasRoom = Math.min(x(value) - low, high - x(value)) > 38;
  return (
    <g>
      <rect class="span" x={low} width={Math.max(2, high - low)} y={y - 7} height={14} rx={3} />
      <path class="stroke" d={`M${low} ${y - 7}v14M${high} ${y - 7}v14M${low} ${y}H${high}`} />
      <circle class="dot" cx={x(value)} cy={y} r={high - low > 20 ? 6 : 3} />
      {[value, ...(hasRoom ? interval : [])].map((at, index) => (
        <text key={at} class={index === 0 ? 'value' : 'halo'} x={x(at)} y={y - 14}>
          {format(at)}
        </text>
      ))}
    </g>
  );
}

export function RatePlot({ passed, of, interval }: Rate): JSX.Element {
  return (
    <Plot label={`${percent(passed / of, of)} passed, 95% interval ${range(interval, of)}`} height={82}>
      {(width) => {
        const x = scale([0, 1], [18, width - 18]);
        return (
          <>
            <Axis x={x} top={24} bottom={58} />
            <Whisker x={x} y={38} value={passed / of} interval={interval} format={(share) => percent(share, of)} />
          </>
        );
      }}
    </Plot>
  );
}

/** A rate in a table's row, on a track from 0 to 100%. */
function RateTrack({ passed, of, interval }: Rate): JSX.Element {
  const at = (share: number): string => `${share * 100}%`;
  return (
    <svg class="track plot" role="img" aria-label={`95% interval ${range(interval, of)}`}>
      <title>{`${percent(passed / of, of)}, 95% interval ${range(interval, of)}`}</title>
      {QUARTERS.map((share) => (
        <line key={share} class="grid" x1={at(share)} x2={at(share)} y1="0" y2="100%" />
      ))}
      <line class="stroke" x1={at(interval[0])} x2={at(interval[1])} y1="50%" y2="50%" />
      <circle class="dot" cx={at(passed / of)} cy="50%" r={4.5} />
    </svg>
  );
}

/** A table's column of `RateTrack`s, with the scale as its heading. */
export const RATE_COLUMN: Column<Rate> = [
  <span key="scale" class="percents">
    <span>0</span>
    <span>50%</span>
    <span>100%</span>
  </span>,
  (rate) => <RateTrack {...rate} />,
  'drawn',
];

export function DifferencePlot(comparison: Comparison): JSX.Element {
  const { difference, interval, bounds, noiseFloor: floor, pairs, unscored, verdict } = comparison;
  const extent = Math.min(1, 1.1 * Math.max(...bounds.map(Math.abs), floor?.share ?? 0, 0.01));
  const format = (share: number): string => signedPoints(share, pairs);
  const label = `A difference of ${differenceText(comparison)}`;
  return (
    <Plot label={label} height={150}>
      {(width) => {
        const side = ticksTo(extent * 100, width < 480 ? 3 : 6).map((tick) => tick / 100);
        const [end = 1] = side.slice(-1);
        const x = scale([-end, end], [18, width - 18]);
        const ticks = [...side.map((tick) => -tick).reverse(), ...side.slice(1)];
        return (
          <g class={{ better: 'good', worse: 'bad', undecided: '' }[verdict]}>
            {floor && (
              <rect class="floor" x={x(-floor.share)} width={x(floor.share) - x(-floor.share)} y={22} height={80} />
            )}
            <Axis
              x={x}
              ticks={ticks}
              top={22}
              bottom={102}
              format={(tick) => signedPoints(tick, end < 0.04 ? 1000 : 1)}
            />
            <line class="zero" x1={x(0)} x2={x(0)} y1={22} y2={102} />
            <text x={x(0)} y={13}>
              {floor ? `Noise floor ±${points(floor.share, pairs)}` : 'No change'}
            </text>
            {unscored > 0 && <line class="stroke dashed" x1={x(bounds[0])} x2={x(bounds[1])} y1={68} y2={68} />}
            <Whisker x={x} y={68} value={difference} interval={interval} format={format} />
            <text x={x(-end)} y={143} text-anchor="start">
              ← Worse
            </text>
            <text x={x(0)} y={143}>
              Difference, in points
            </text>
            <text x={x(end)} y={143} text-anchor="end">
              Better →
            </text>
          </g>
        );
      }}
    </Plot>
  );
}
