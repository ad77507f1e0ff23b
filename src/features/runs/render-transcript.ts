import { percent } from '../../format/numbers.ts';
import { lines, paint, paragraphs, section, table } from '../../format/terminal.ts';
import { describeFault } from '../../record/injected-fault.ts';
import { describeMessage, resultText } from '../../record/messages.ts';
import type { RecordEvent } from '../../record/record.ts';
import { resolveFacts } from '../../record/record.ts';
import { describeScores } from '../../record/verdict.ts';
import { shorten } from '../../redact/cut.ts';
import { describeFacts, describeGoal } from '../../scenario/describe.ts';
import { describeLine } from '../../scenario/script.ts';
import { visitHeading } from '../../scenario/visits.ts';
import { qualifyPass } from '../metrics/index.ts';
import type { ConversationReport } from './conversation.ts';

const MARGIN = ' '.repeat(11);
const OUTCOME_STYLES = { pass: 'green', fail: 'red', not_exercised: 'dim', undecided: 'yellow' } as const;

export function renderConversation({ scenario, record, result, reasons }: ConversationReport): string {
  const passed = result.verdict?.passed;
  const outcome = [outcomeText(passed ?? null), qualifyPass(result.verdict)].filter(Boolean).join(' ');
  const otherCalls = result.verdict?.goal.other_calls;
  const facts = describeFacts(resolveFacts(scenario, record));
  const about = scenario && [
    ['Persona', shorten(scenario.persona, 300)],
    ['Goal', shorten(describeGoal(scenario.goal) || (scenario.intent ?? ''), 300)],
    ['Facts', shorten(facts.slice(2).replaceAll('\n- ', ', '), 300)],
  ];
  return paragraphs(
    lines(
      `${paint('bold', record.scenario)}, replicate ${record.replicate}: ${outcome}, ended ${record.ending}`,
      about && table(about.filter(([, value]) => value)),
    ),
    lines(
      ...record.events.map((event, index) => {
        const heading = visitHeading(record.events, index, scenario);
        return lines(heading && `\n${paint('bold', heading)}`, renderEvent(event));
      }),
    ),
    renderProgress(result.verdict?.goal.progress ?? []),
    otherCalls && `${paint('bold', 'Other calls')}  ${otherCalls.join(', ')} (not in the goal, and of unknown effect)`,
    section(
      'Checks',
      (result.verdict?.checks ?? []).map(({ id, outcome, reason = '', scores = [] }) => [
        shorten(id, 50),
        paint(OUTCOME_STYLES[outcome], outcome.replace('_', ' ')),
        outcome === 'not_exercised' ? paint('dim', reason) : paint('dim', describeScores(scores)),
      ]),
      Infinity,
    ),
    section(
      'Faults that did not fire',
      (result.verdict?.faults ?? []).flatMap(({ tool, outcome, reason = '' }) =>
        outcome === 'not_fired' ? [[tool, paint('dim', reason)]] : [],
      ),
      Infinity,
    ),
    section(
      'Scripted user messages that the conversation never reached',
      (record.undelivered ?? []).map(({ turn, line }) => [`turn ${turn}`, describeLine(line)]),
      Infinity,
    ),
    section(
      passed === false ? 'Why it failed' : 'Why it is unscored',
      reasons.map((reason) => [reason]),
      Infinity,
    ),
  );
}

export function outcomeText(passed: boolean | null): string {
  return passed ? paint('green', 'passed') : passed === false ? paint('red', 'failed') : paint('yellow', 'unscored');
}

/** Only for a goal that was partly met at some turn. Otherwise the verdict says it all. */
function renderProgress(progress: readonly number[]): string {
  if (progress.every((share) => share === 0 || share === 1)) return '';
  const steps = progress.flatMap((share, index) =>
    share === (progress[index - 1] ?? 0) ? [] : `${percent(share, 1)} after turn ${index + 1}`,
  );
  return `${paint('bold', 'Progress')}  ${steps.join(', ')}`;
}

/** Also for watching a conversation as it happens. */
export function renderEvent(event: RecordEvent): string {
  const indented = (text: string): string => text.replaceAll('\n', `\n${MARGIN}`);
  const aside = (text: string): string => MARGIN + paint('dim', text);
  switch (event.type) {
    case 'user': {
      const notes = [event.source, ...describeMessage(event)].join(', ');
      const turn = String(event.turn).padStart(3);
      return `${turn} ${paint('cyan', 'user')}   ${indented(event.text)}  ${paint('dim', `(${notes})`)}`;
    }
    case 'agent': {
      const notes = describeMessage(event).map((note) => `  ${paint('dim', `(${indented(note)})`)}`);
      return `    ${paint('bold', 'agent')}  ${indented(event.text)}${notes.join('')}`;
    }
    case 'tool': {
      const call = `${event.name}(${shorten(JSON.stringify(event.args), 160)}) → ${shorten(resultText(event), 160)}`;
      if (event.fault) return `${aside(call)}  ${paint('yellow', `(${describeFault(event.fault)})`)}`;
      return aside(event.by === 'user' ? `the user calls ${call}` : call);
    }
    case 'observation':
      return aside(`observed ${shorten(JSON.stringify(event.state), 200)}`);
    case 'goal_check': {
      const answer = event.met === null ? 'cannot tell' : event.met ? 'met' : 'not met';
      return aside(`goal ${answer}${event.reason ? `: ${shorten(event.reason, 200)}` : ''}`);
    }
    case 'discarded':
      return aside(`discarded (${event.reason}): ${shorten(event.text, 120)}`);
  }
}
