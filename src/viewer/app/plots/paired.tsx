import type { JSX } from 'preact';
import type { Bin } from '../../../features/simulated-users/index.ts';
import { percent } from '../../../format/numbers.ts';
import { grouped } from '../../../util/text.ts';
import { Axis, columnScale, Plot, ShareGrid, scale, ticksTo } from './plot.tsx';

const [LEFT, TOP, BOTTOM, ROW] = [40, 10, 150, 44];
const SIDES = ['simulated', 'real'] as const;

export type Paired<Value> = Record<(typeof SIDES)[number], Value>;

function binText({ from, to }: Bin): string {
  return to === null ? `${from}+` : to === from ? `${from}` : `${from}–${to}`;
}

/** Two histograms on the same bins, as shares, so that runs of any two sizes can be set side by side. */
export function Histograms({ label, unit, bins }: { label: string; unit: string; bins: Paired<Bin[]> }): JSX.Element {
  const ticks = ticksTo(Math.max(0.05, ...SIDES.flatMap((side) => bins[side].map(({ share }) => share))), 4);
  const y = scale([0, ticks.at(-1) ?? 1], [BOTTOM, TOP]);
  return (
    <Plot label={label} height={BOTTOM + 40}>
      {(width) => {
        const [column, x] = columnScale(LEFT, width, bins.real.length);
        const bar = Math.min(18, column * 0.36);
        return (
          <>
            <ShareGrid y={y} left={LEFT} right={width} ticks={ticks} />
            {SIDES.map((side, order) =>
              bins[side].map((bin, index) => (
                <rect
                  key={side + bin.from}
                  class={`bar ${side}`}
                  x={x(index) + (order ? 1 : -1 - bar)}
                  width={bar}
                  y={y(bin.share)}
                  height={BOTTOM - y(bin.share)}
                  rx={2}
                >
                  <title>{`${side}, ${binText(bin)}: ${grouped(bin.count)} (${percent(bin.share, 1)})`}</title>
                </rect>
              )),
            )}
            {bins.real.map((bin, index) => (
              <text key={bin.from} x={x(index)} y={BOTTOM + 17}>
                {(column > 42 || index % 2 === 0) && binText(bin)}
              </text>
            ))}
            <text x={(LEFT + width) / 2} y={BOTTOM + 36}>
              {unit}
            </text>
          </>
        );
      }}
    </Plot>
  );
}

interface DumbbellsProps {
  label: string;
  rows: [string, Paired<number | null>][];
  /** Stands for a share that is null. */
  absent?: string;
}

/** One row for each share, with a dot for either side. */
export function Dumbbells({ label, rows, absent = 'none' }: DumbbellsProps): JSX.Element {
  const bottom = rows.length * ROW;
  return (
    <Plot label={label} height={bottom + 26}>
      {(width) => {
        const x = scale([0, 1], [14, width - 18]);
        return (
          <>
            <Axis x={x} top={0} bottom={bottom} />
            {rows.map(([name, shares], index) => {
              const y = index * ROW + 30;
              const known = SIDES.flatMap((side) => shares[side] ?? []);
              return (
                <g key={name}>
                  <text class="strong halo" x={x(0) - 6} y={y - 13} text-anchor="start">
                    {name}
                    {SIDES.map((side) => (
                      <tspan key={side} class={`tinted ${side}`} dx={10}>
                        {shares[side] === null ? absent : percent(shares[side], 1)}
                      </tspan>
                    ))}
                  </text>
                  {known.length === 2 && (
                    <line class="link" x1={x(Math.min(...known))} x2={x(Math.max(...known))} y1={y} y2={y} />
                  )}
                  {shares.real !== null && (
                    <rect class="dot real" x={x(shares.real) - 6} y={y - 6} width={12} height={12} rx={2} />
                  )}
                  {shares.simulated !== null && (
                    <circle class="dot simulated" cx={x(shares.simulated)} cy={y} r={5.5} />
                  )}
                </g>
              );
            })}
          </>
        );
      }}
    </Plot>
  );
}
