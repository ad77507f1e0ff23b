import type { ComponentChildren, JSX } from 'preact';
import { agreementText, correctionText, realismText } from '../../../features/labels/index.ts';
import { floorSizeText } from '../../../features/noise/index.ts';
import { listCassetteUse } from '../../../features/summary/index.ts';
import { percent } from '../../../format/numbers.ts';
import { capitalize } from '../../../util/text.ts';
import type { Overview } from '../../data/overview.ts';
import { links } from '../../links.ts';
import { snapshot } from '../data.ts';
import { Mark, type Tone } from '../parts/basics.tsx';
import { joinLines, titleCase } from '../text.ts';

type Indicator = [tone: Tone, value: string, detail: ComponentChildren];

export function TrustCard(overview: Overview): JSX.Element {
  const toLabel = (text: string): ComponentChildren =>
    snapshot ? text : <a href={links.labelling(overview.report.runId)}>{text}</a>;
  const indicators: Record<string, Indicator> = {
    'Noise floor': noiseFloor(overview),
    Calibration: calibration(overview) ?? ['plain', 'None', toLabel('Have people check the verdicts')],
    Realism: realism(overview) ?? ['warn', 'Not validated', toLabel('Have people rate the users')],
    'Model family': family(overview),
    'Miss rate': missRate(overview),
  };
  return (
    <section class="card trust" aria-label="How far to trust it">
      {Object.entries(indicators).map(([name, [tone, value, detail]]) => (
        <div key={name}>
          <h3>{name}</h3>
          <p class="value">
            <Mark tone={tone} /> {value}
          </p>
          <p class="note">{detail}</p>
        </div>
      ))}
    </section>
  );
}

function noiseFloor({ noiseFloor: floor, hasFloors, report }: Overview): Indicator {
  if (floor) {
    const users = floor.users === 'fresh' ? ', with fresh users' : '';
    const isOwn = floor.system === report.system;
    const detail = `Between ${floor.runs} identical runs${isOwn ? '' : ` of ${floor.system}`}${users}`;
    return [isOwn ? 'good' : 'plain', floorSizeText(floor.scenarios, report.scenarios), detail];
  }
  return [
    'plain',
    hasFloors ? 'None for this setup' : 'Not measured',
    <>
      {hasFloors && 'Those stored are for another suite, instrument or number of replicates. '}
      Run <code>sparring noise</code>
    </>,
  ];
}

function calibration({ report: { trust }, standing: byRelease }: Overview): Indicator | undefined {
  const [first, ...others] = trust.calibrations;
  if (trust.labelsError) return ['bad', 'Unreadable labels', trust.labelsError];
  if (!first) return undefined;
  const { criterion, corrected } = first;
  const standing = byRelease ?? first.standing;
  const details = joinLines(
    `${capitalize(agreementText(first))}${criterion === 'passed' ? '' : `, for ${criterion}`}`,
    corrected && `Corrected rate ${correctionText(corrected)}`,
    ...others.map((other) => `${other.criterion}: ${agreementText(other)}`),
  );
  return [standing === 'calibrated' ? 'good' : 'warn', titleCase(standing), details];
}

function realism({ report, isUserValidated }: Overview): Indicator | undefined {
  const { realism } = report.trust;
  if (!report.simulatedUser) return ['plain', 'Not simulated', 'The users come from a log'];
  if (!realism || realism.unlabelled === realism.sampled) return undefined;
  const detail = realismText(realism);
  return isUserValidated ? ['good', 'Validated', detail] : ['warn', 'Not validated', detail];
}

function family({ report: { trust } }: Overview): Indicator {
  const { families, agentFamily = 'unknown' } = trust;
  if (families.length === 0) return ['plain', 'No model', 'No model simulated the user or judged'];
  const roles = families.map(({ role, family = 'unknown' }) => `${titleCase(role)}: ${family}`);
  const detail = [`Agent: ${agentFamily}`, ...roles].join('\n');
  const has = (wanted: string): boolean => families.some(({ relation }) => relation === wanted);
  if (has('same')) return ['warn', "Shares the agent's", detail];
  return has('unknown') ? ['plain', 'Unknown', detail] : ['good', "Not the agent's", detail];
}

function missRate({ missRate, report }: Overview): Indicator {
  const detail = listCassetteUse(report).map(capitalize).join('\n') || 'No cassette was used';
  if (typeof missRate !== 'number') return ['plain', 'Does not apply', detail];
  return [missRate === 0 ? 'good' : 'warn', `${percent(missRate, 100)} of user turns`, detail];
}
