import type { MaskSettings } from '../../cassette/masker.ts';
import type { RecordEvent } from '../../record/record.ts';
import { sum } from '../../stats/descriptive.ts';
import { conversationKey, passedOf, type Result } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { compareText } from '../../util/text.ts';
import { findDivergence, indexBy, maskEvents } from '../metrics/index.ts';
import type { NoiseMeasurement } from './file.ts';

type Source = keyof NoiseMeasurement['moved'];

interface Scored {
  run: StoredRun;
  result: Result;
}

/** What differed between identical runs. Values that the project declares volatile do not count. */
export function computeMeasurement(runs: readonly StoredRun[], masks: MaskSettings): NoiseMeasurement {
  const passes = new Map<string, number[]>();
  const moving: Record<Source, Set<string>> = {
    agent: new Set(),
    user: new Set(),
    tools: new Set(),
    verdict: new Set(),
  };
  const scored = runs.flatMap((run) =>
    run.results().flatMap((result) => (passedOf(result) === null ? [] : { run, result })),
  );
  for (const [first, ...others] of indexBy(scored, ({ result }) => conversationKey(result)).values()) {
    if (!first) continue;
    const { scenario } = first.result;
    const events = maskedEvents(first, masks);
    for (const other of others) {
      const source = findDivergence(events, maskedEvents(other, masks))?.source;
      if (source) moving[source === 'ending' ? 'verdict' : source].add(scenario);
      else if (passedOf(other.result) !== passedOf(first.result)) moving.verdict.add(scenario);
    }
    // An outage is not noise, so an unscored conversation takes the first run's verdict.
    const passedIn = (run: StoredRun): number =>
      Number(passedOf((others.find((other) => other.run === run) ?? first).result));
    const soFar = passes.get(scenario) ?? [];
    passes.set(
      scenario,
      runs.map((run, index) => (soFar[index] ?? 0) + passedIn(run)),
    );
  }
  const { agent, user, tools, verdict } = moving;
  return {
    passed: runs.map((_, index) => sum([...passes.values()], (counts) => counts[index] ?? 0)),
    moved: { agent: agent.size, user: user.size, tools: tools.size, verdict: verdict.size },
    flaky: [...passes]
      .filter(([, counts]) => new Set(counts).size > 1)
      .map(([id, passed]) => ({ id, passed }))
      .sort((a, b) => compareText(a.id, b.id)),
  };
}

function maskedEvents({ run, result }: Scored, masks: MaskSettings): RecordEvent[] {
  const record = run.conversation(result);
  const hasVolatile = masks.volatile.length + masks.volatileFields.size > 0;
  return hasVolatile ? maskEvents(record, run.scenarios().get(result.scenario)?.scenario, masks) : record.events;
}
