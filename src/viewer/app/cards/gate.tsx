import type { JSX } from 'preact';
import {
  figuresText,
  type GateDecision,
  type GateReport,
  listGateCaveats,
  type ReasonCode,
} from '../../../features/gate/index.ts';
import { indexBy } from '../../../features/metrics/index.ts';
import { capitalize } from '../../../util/text.ts';
import type { GateView } from '../../data/gate.ts';
import { links } from '../../links.ts';
import { snapshot } from '../data.ts';
import { Badge, Card, Marked, Notice, type Tone } from '../parts/basics.tsx';
import { shortId, titleCase } from '../text.ts';

const TONES: Record<GateDecision, Tone> = { PASS: 'good', FAIL: 'bad', INSUFFICIENT_EVIDENCE: 'warn' };
const NEEDS_LABELS: readonly ReasonCode[] = [
  'simulated_user_not_validated',
  'evaluator_not_calibrated',
  'kappa_below_minimum',
  'raters_disagree',
];

export function GateBadge({ decision }: { decision: GateDecision }): JSX.Element {
  return <Badge tone={TONES[decision]}>{titleCase(decision)}</Badge>;
}

export function GateCard({ report: gate, problem, isChecking }: GateView): JSX.Element {
  if (isChecking) {
    return (
      <Card title="Release gate">
        <p class="loading">Checking that the project has not changed since this run…</p>
      </Card>
    );
  }
  if (problem) {
    return (
      <Card title="Release gate" tools={<Badge tone="bad">Cannot decide</Badge>}>
        <Notice tone="bad">{problem}</Notice>
      </Card>
    );
  }
  if (!gate) {
    return (
      <Card title="Release gate" tools={<Badge>Not set up</Badge>}>
        <p class="note">
          The project has no <code>release.yaml</code>. The gate passes only on evidence that every rule in it holds. A
          first rule:
        </p>
        <pre class="sample">{'rules:\n  - { metric: completion, at_least: 0.7 }'}</pre>
      </Card>
    );
  }
  return (
    <Card
      title="Release gate"
      note={gate.baseline && `Against ${shortId(gate.baseline)}`}
      tools={<GateBadge decision={gate.decision} />}
    >
      <div class="gate">
        <ul class="marked">
          {gate.rules.map(({ rule, decision, onFigures, figures }) => (
            <li key={rule}>
              <Marked
                tone={TONES[decision]}
                label={titleCase(decision)}
                title={rule.replace(/^(completion|cost|mean|no|the) /, capitalize)}
              >
                {[
                  figures && figuresText(figures),
                  onFigures !== decision && `On the figures alone: ${titleCase(onFigures).toLowerCase()}`,
                ]
                  .filter(Boolean)
                  .join('. ')}
              </Marked>
            </li>
          ))}
        </ul>
        <Explanations {...gate} />
      </div>
      {listGateCaveats(gate).map((caveat) => (
        <p key={caveat} class="note warn">
          {caveat}
        </p>
      ))}
    </Card>
  );
}

/** Each reason once, with the rules that it holds back and what to do about it. */
function Explanations({ runId, rules: results }: GateReport): JSX.Element | null {
  const all = results.flatMap(({ rule, explanations }) =>
    explanations.map((explanation) => ({ rule, ...explanation })),
  );
  if (all.length === 0) return null;
  return (
    <ul class="reasons">
      {[...indexBy(all, ({ detail, nextStep }) => detail + nextStep)].map(([key, alike]) => {
        const [first] = alike;
        if (!first) return null;
        const rules = [...new Set(alike.map(({ rule }) => rule))];
        const [advice, command] = first.nextStep.split(/ (?=sparring )/);
        return (
          <li key={key}>
            <p>
              <b>{first.detail}</b>
            </p>
            <p class="note">
              {rules.length > 1 ? 'Rules' : 'Rule'}: {rules.join('; ')} · <code>{first.code}</code>
            </p>
            <p>
              {advice} {command && <code class="command">{command}</code>}{' '}
              {!snapshot && NEEDS_LABELS.includes(first.code) && (
                <a class="tight" href={links.labelling(runId)}>
                  Open Label
                </a>
              )}
            </p>
          </li>
        );
      })}
    </ul>
  );
}
