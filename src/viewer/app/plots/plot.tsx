import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { percent } from '../../../format/numbers.ts';

export type Scale = (value: number) => number;

export const QUARTERS = [0, 0.25, 0.5, 0.75, 1];

export function scale([low, high]: readonly [number, number], [from, to]: readonly [number, number]): Scale {
  return (value) => from + ((value - low) / (high - low || 1)) * (to - from);
}

/** Round values from 0 to `max` or just past it, in no more than about `count` steps. */
export function ticksTo(max: number, count: number): number[] {
  const power = 10 ** Math.floor(Math.log10(max / count));
  const step = power * ([1, 2, 5].find((factor) => factor * power * count >= max) ?? 10);
  return Array.from({ length: Math.ceil(max / step - 1e-9) + 1 }, (_, index) => Number((index * step).toPrecision(6)));
}

interface PlotProps {
  label: string;
  height: number;
  children(width: number): ComponentChildren;
}

/** Drawn at its real width, so that its text is the same size on a phone. */
export function Plot({ label, height, children }: PlotProps): JSX.Element {
  const box = useRef<HTMLElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry?.contentRect.width ?? 0));
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, []);
  return (
    <figure class="plot" ref={box}>
      <svg width="100%" height={height} aria-label={label} text-anchor="middle">
        {width > 0 && children(width)}
      </svg>
    </figure>
  );
}

/** Splits the width right of `left` into equal columns. Returns their width, and the centre of each. */
export function columnScale(left: number, width: number, count: number): [column: number, x: Scale] {
  const column = (width - left) / count;
  return [column, (index) => left + (index + 0.5) * column];
}

interface ShareGridProps {
  y: Scale;
  left: number;
  right: number;
  ticks?: number[];
}

/** Horizontal grid lines for shares. */
export function ShareGrid({ y, left, right, ticks = QUARTERS }: ShareGridProps): JSX.Element {
  return (
    <g>
      {ticks.map((share) => (
        <g key={share}>
          <line class={share === 0 ? 'axis' : 'grid'} x1={left} x2={right} y1={y(share)} y2={y(share)} />
          <text x={left - 8} y={y(share) + 4} text-anchor="end">
            {percent(share, 1)}
          </text>
        </g>
      ))}
    </g>
  );
}

interface AxisProps {
  x: Scale;
  ticks?: number[];
  top: number;
  bottom: number;
  format?(tick: number): string;
}

/** Vertical grid lines with their values below. */
export function Axis({
  x,
  top,
  bottom,
  ticks = QUARTERS,
  format = (share) => percent(share, 1),
}: AxisProps): JSX.Element {
  return (
    <g>
      {ticks.map((tick) => (
        <g key={tick}>
          <line class="grid" x1={x(tick)} x2={x(tick)} y1={top} y2={bottom + 4} />
          <text x={x(tick)} y={bottom + 18}>
            {format(tick)}
          </text>
        </g>
      ))}
      <line class="axis" x1={x(ticks[0] ?? 0)} x2={x(ticks.at(-1) ?? 0)} y1={bottom} y2={bottom} />
    </g>
  );
}
