import type { JSX } from 'preact';
import { countOf, range } from '../../../format/numbers.ts';
import type { Trend as TrendData, TrendPoint } from '../../data/runs.ts';
import { links } from '../../links.ts';
import { timeText } from '../text.ts';
import { columnScale, Plot, ShareGrid, scale } from './plot.tsx';

const [LEFT, TOP, BOTTOM, COLOURS] = [44, 10, 190, 5];

/** The runs in the order in which they were made. */
export function Trend({ points, lines }: TrendData): JSX.Element {
  const series = (line: number): string => `series-${line % COLOURS}`;
  const hasSeveralUsers = new Set(lines.map(({ simulatedUser }) => simulatedUser)).size > 1;
  const names = lines.map(({ system, simulatedUser, differs }) => {
    const name = hasSeveralUsers ? `${system}, users played by ${simulatedUser}` : system;
    return differs ? `${name} (${differs})` : name;
  });
  return (
    <>
      <Plot label="The share that passed in each run, with its 95% interval" height={BOTTOM + 42}>
        {(width) => {
          const [column, x] = columnScale(LEFT, width, points.length);
          const y = scale([0, 1], [BOTTOM, TOP]);
          const height = ({ completion: { passed, of } }: TrendPoint): number => y(passed / of);
          const path = (line: number): string =>
            points.flatMap((point, index) => (point.line === line ? `${x(index)},${height(point)}` : [])).join(' ');
          return (
            <>
              <ShareGrid y={y} left={LEFT} right={width} />
              {lines.map((_, line) => (
                <polyline key={line} class={`stroke faint ${series(line)}`} points={path(line)} />
              ))}
              {points.map((point, index) => {
                const { runId, line, created, completion } = point;
                const [low, high] = completion.interval.map(y);
                const text = `${names[line]}: ${countOf(completion)} passed (${range(completion.interval, completion.of)})`;
                return (
                  <a key={runId} class={series(line)} href={links.run(runId)} tabindex={-1}>
                    <title>{text}</title>
                    <rect class="target" x={x(index) - column / 2} width={column} y={0} height="100%" rx={5} />
                    <path class="stroke" d={`M${x(index) - 4} ${low}h8m-4 0V${high}m-4 0h8`} />
                    <circle class="dot" cx={x(index)} cy={height(point)} r={5} />
                    {(points.length - 1 - index) % Math.ceil(96 / column) === 0 && (
                      <text x={Math.min(x(index), width - 36)} y={BOTTOM + 19}>
                        <tspan class="strong">{countOf(completion)}</tspan>
                        <tspan x={Math.min(x(index), width - 36)} dy={16}>
                          {timeText(created)}
                        </tspan>
                      </text>
                    )}
                  </a>
                );
              })}
            </>
          );
        }}
      </Plot>
      <ul class="legend note">
        {names.map((name, line) => (
          <li key={line} class={series(line)}>
            {name}
          </li>
        ))}
      </ul>
    </>
  );
}
