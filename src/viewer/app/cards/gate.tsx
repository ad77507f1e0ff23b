import type { JSX } from 'preact';
import { figuresText, type GateDecision, type GateReport } from '../../../features/gate/index.ts';
import { Badge, Card, Marked, type Tone } from '../parts/basics.tsx';
import { capitalize, titleCase } from '../text.ts';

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
  const warnings = [
    ...gate.relaxed.map((change) => `Relaxed since the baseline: ${change}.`),
    !gate.requireValidatedEvaluators &&
      'Decided without validating the simulated user or the verdicts, as the release file allows.',
    gate.baseline === gate.runId && 'The baseline is this same run, so the comparison shows nothing.',
  ];
  return (
    <Card title="Release gate" tools={<Badge tone={TONES[gate.decision]}>{titleCase(gate.decision)}</Badge>}>
      <ul class="marked">
        {gate.rules.map(({ rule, decision, onFigures, figures }) => (
          <li key={rule}>
            <Marked tone={TONES[decision]} label={titleCase(decision)} title={rule.replace(/^completion/, capitalize)}>
              {figures && figuresText(figures)}
              {onFigures !== decision && `. On the figures alone: ${titleCase(onFigures).toLowerCase()}`}
            </Marked>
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
      {warnings.map(
        (warning) =>
          warning && (
            <p key={warning} class="note warn">
              {warning}
            </p>
          ),
      )}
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
