import { lines, paint, paragraphs, section, table } from '../../format/terminal.ts';
import { counted } from '../../util/text.ts';
import type { NoiseReport, NoiseSpread } from './measure.ts';

const SOURCES = { agent: 'the agent', user: 'the user', tools: 'tools', verdict: 'the goal check or a judge' };

export function renderNoise(report: NoiseReport): string {
  const { system, scenarios, replicates, replayed, fresh, file } = report;
  const size = `${counted(scenarios, 'scenario')}${replicates > 1 ? ` × ${replicates} replicates` : ''}`;
  return paragraphs(
    renderSpread(fresh ? 'With users replayed' : 'Unchanged', replayed, report),
    fresh && renderSpread('With users newly generated', fresh, report),
    lines(
      paint('dim', `${system} · ${size}`),
      file
        ? `Stored in ${file}. Commit it: a verdict of compare or gate must now clear this floor.`
        : 'Not stored, because only a part of the suite was run.',
    ),
  );
}

function renderSpread(title: string, { floor, passed, moved, flaky }: NoiseSpread, report: NoiseReport): string {
  const sources = Object.entries(SOURCES).flatMap(([source, name]) => {
    const count = moved[source as keyof typeof SOURCES];
    return count > 0 ? `${name} in ${counted(count, 'scenario')}` : [];
  });
  const spread =
    floor.scenarios > 0 ? `differ by up to ${floorSizeText(floor.scenarios, report.scenarios)}` : 'score the same';
  return lines(
    paint('bold', `${title}, ${passed.length} runs ${spread}.`),
    table([
      ['Passed', `${passed.join(', ')} of ${report.scenarios * report.replicates}`],
      ['What varies', sources.join(', ') || 'nothing: every conversation was the same'],
    ]),
    section(
      'Flaky',
      flaky.map(({ id, passed: byRun }) => [
        id,
        byRun.map((count) => (report.replicates > 1 ? count : count ? 'pass' : 'fail')).join(' '),
      ]),
    ),
  );
}

export function floorSizeText(scenarios: number, of: number): string {
  return `${counted(Number(scenarios.toFixed(2)), 'scenario')} (${counted(Number(((100 * scenarios) / of).toPrecision(2)), 'point')})`;
}
