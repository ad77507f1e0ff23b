import { answering, type CommonFlags, command, type NextStep } from '../../command/command.ts';
import { EXIT } from '../../command/exit.ts';
import { wasInterrupted } from '../../command/interrupt.ts';
import { note, print } from '../../command/output.ts';
import { addLimitOptions, toRunOptions } from '../../command/run-options.ts';
import { Verbatim } from '../../format/json.ts';
import { paint, paragraphs, printable } from '../../format/terminal.ts';
import { loadProject } from '../../project/load.ts';
import { isUnscoredEnding } from '../../record/ending.ts';
import type { RecordEvent } from '../../record/record.ts';
import { withoutSecrets } from '../../redact/secrets.ts';
import type { BudgetLimits } from '../../run/budget/guard.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { passedOf, type Result } from '../../store/result.ts';
import { InputError, messageOf } from '../../util/errors.ts';
import type { JsonObject } from '../../util/json.ts';
import { shellWord } from '../../util/text.ts';
import {
  addPinOptions,
  checkPinOptions,
  hasGoal,
  type PinOptions,
  pinConversation,
  replyAboutPin,
} from '../pin/index.ts';
import { renderEvent } from '../runs/index.ts';
import { chat, chatEntry } from './chat.ts';
import { Keyboard } from './keyboard.ts';
import { chatOutcome, renderBrief, renderEnding, renderVisit } from './render.ts';

interface Flags extends CommonFlags, BudgetLimits, PinOptions {
  system?: string;
  user?: string;
  /** True stands for an id of our choosing. */
  save?: string | true;
}

async function talk(name: string | undefined, flags: Flags) {
  const project = await loadProject(flags.project, { mayHaveNoScenarios: true });
  const entry = chatEntry(project, name);
  const { scenario } = entry;
  const id = flags.save === true ? undefined : flags.save;
  checkPinOptions(project, { ...flags, id });
  if (flags.accept && name !== undefined)
    throw new InputError(`${name} has a goal of its own, so --accept does not apply.`);
  let firstFacts: JsonObject = {};
  const describeVisit = scenario.visits && ((visit: number): string => renderVisit(scenario, firstFacts, visit));
  const keyboard = new Keyboard({ hasScenario: name !== undefined, describeVisit });
  const show = (event: RecordEvent): void => {
    if (event.type === 'user' && keyboard.isInteractive && event.source === 'person' && !event.line) return;
    if (flags.json) note(renderEvent(event));
    else void print(`${printable(withoutSecrets(renderEvent(event)))}\n`);
  };
  const run = await chat(project, entry, keyboard, {
    ...toRunOptions(flags),
    onStart: ({ system }) =>
      note(paint('dim', `Talking to ${system.name}. /save keeps it as a scenario; /help lists more.`)),
    onBrief(facts) {
      firstFacts = facts;
      note(`${renderBrief(scenario, facts)}\n`);
    },
    onEvent: show,
    onResult: undefined,
  });
  const [result] = run.results();
  if (!result) throw new InputError(run.manifest.stopped_because ?? 'The conversation did not start.');

  const pinLater = `sparring scenarios pin ${run.id} ${shellWord(scenario.id)}`;
  const wantsSaving = (keyboard.save ?? flags.save) !== undefined && !wasInterrupted();
  const options = {
    ...flags,
    id: keyboard.save?.id ?? id,
    ...(wantsSaving && (await askForGoal(keyboard, scenario, result, flags))),
  };
  keyboard.close();
  const pin = wantsSaving
    ? await pinConversation(project, run, scenario.id, options).catch((cause: unknown) => {
        if (!(cause instanceof InputError) || result.turns === 0) throw cause;
        throw new InputError(`${messageOf(cause)}\nThe conversation is stored. Save it with: ${pinLater}`, { cause });
      })
    : undefined;
  const saved = pin && replyAboutPin(pin);
  const { ending, turns } = result;
  const unsaved: NextStep[] = turns > 0 ? [['Save it as a scenario', pinLater]] : [];
  const events = new Verbatim(run.publishable(result).events);
  return {
    json: { runId: run.id, scenario: scenario.id, ending, turns, ...chatOutcome(scenario, result), events, pin },
    text: `\n${paragraphs(renderEnding(scenario, result), saved?.text)}`,
    next: saved?.next ?? unsaved,
    exitCode: isUnscoredEnding(ending) ? EXIT.insufficient : ending === 'agent_error' ? EXIT.failed : EXIT.done,
  };
}

/** Only the person knows whether what the agent did in a free chat was right. */
async function askForGoal(keyboard: Keyboard, scenario: Scenario, result: Result, flags: Flags): Promise<PinOptions> {
  if (!keyboard.isInteractive || hasGoal(scenario) || flags.accept || flags.goal || result.turns === 0) return {};
  const answer = passedOf(result) === false ? 'no' : await keyboard.ask('Did the agent do the right thing? (y/n) ');
  if (/^y(?:es)?$/i.test(answer ?? '')) return { accept: true };
  note('What should have happened? Write prose, or a call such as refund: { order: A-7 }. Nothing makes a draft.');
  return { goal: (await keyboard.ask('Goal: ')) || undefined };
}

const chatCommand = command(
  'chat',
  'Talk to the agent yourself, and save the conversation as a scenario',
  'chat',
  'chat oslo-fare-cap',
  'chat --save late-refund --accept < lines.txt',
)
  .argument('[scenario]', 'play the user of this scenario, with its state and checks')
  .option('--system <name>', 'a version of the agent, from system.versions')
  .option('--user <name>', 'the simulated user that /auto uses')
  .option('--save [id]', 'save the conversation as a scenario when it ends');

export default addLimitOptions(addPinOptions(chatCommand)).action(answering(talk));
