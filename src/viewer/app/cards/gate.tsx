import type { JSX } from 'preact';
import type { Figures, GateDecision } from '../../../features/gate/finding.ts';
import type { GateReport } from '../../../features/gate/gate.ts';
import { failuresText } from '../../../features/gate/render.ts';
import { countOf, percent, range } from '../../../format/numbers.ts';
import { Badge, Card, Mark, type Tone } from '../parts/basics.tsx';
import { capital, signedPoints, titled, whole } from '../text.ts';

const TONES: Record<GateDecision, Tone> = { PASS: 'good', FAIL: 'bad', INSUFFICIENT_EVIDENCE: 'warn' };

export function GateCard({ gate }: { gate?: GateReport }): JSX.Element {
  if (!gate) {
    return (
      <Card title="Release gate" tools={<Badge>No decision</Badge>}>
        <p class="note">
          The gate passes only on evidence that every rule in <code>release.yaml</code> holds. A first rule:
        </p>
        <pre class="sample">{'rules:\n  - { metric: completion, at_least: 0.7 }'}</pre>
      </Card>
    );
  }
  const reasons = new Map(gate.rules.flatMap(({ explanations }) => explanations).map((one) => [one.detail, one]));
  return (
    <Card title="Release gate" tools={<Badge tone={TONES[gate.decision]}>{titled(gate.decision)}</Badge>}>
      <ul class="marked">
        {gate.rules.map(({ rule, decision, onFigures, figures }) => (
          <li key={rule}>
            <Mark tone={TONES[decision]} label={titled(decision)} />
            <div>
              <b>{rule.replace(/^completion/, capital)}</b>
              <p class="note">
                {figures && (figures.failures === undefined ? figuresText(figures) : failuresText(figures))}
                {onFigures !== decision && `. On the figures alone: ${titled(onFigures).toLowerCase()}`}
              </p>
            </div>
          </li>
        ))}
      </ul>
      {reasons.size > 0 && (
        <div class="reasons">
          {[...reasons.values()].map(({ code, detail, nextStep }) => (
            <details key={detail}>
              <summary>{detail}</summary>
              <NextStep code={code} text={nextStep} />
            </details>
          ))}
        </div>
      )}
      {gate.relaxed.map((change) => (
        <p key={change} class="note warn">
          Relaxed since the baseline: {change}.
        </p>
      ))}
      {!gate.requireValidatedEvaluators && (
        <p class="note warn">
          Decided without validating the simulated user or the verdicts, as the release file allows.
        </p>
      )}
      {gate.baseline === gate.runId && <p class="note warn">The baseline is this very run, so it shows nothing.</p>}
    </Card>
  );
}

function NextStep({ code, text }: { code: string; text: string }): JSX.Element {
  const [advice, command] = text.split(/ (?=sparring )/);
  return (
    <div>
      <p class="note">
        <code>{code}</code> · {advice}
      </p>
      {command && <pre class="sample">{command}</pre>}
    </div>
  );
}

function figuresText({ value, interval, bounds, scenarios, count, flips, unscored }: Figures): string {
  const size = count?.of ?? scenarios;
  const span = (ends: Figures['interval']): string =>
    flips ? ends.map((end) => signedPoints(end, size)).join(' to ') : range(ends, size);
  const estimate = flips ? `${signedPoints(value, size)} points` : count ? countOf(count) : percent(value, size);
  return `${estimate} (${span(interval)}${unscored > 0 ? `; ${span(bounds)} with the ${whole(unscored)} unscored` : ''})`;
}
