import { isScalar } from '../check/scalar.ts';
import { isNegative } from '../check/text/language.ts';
import { mentions } from '../check/text/mention.ts';
import { contentWords } from '../check/text/passage.ts';
import { readReply } from '../check/text/reply.ts';
import { askForLabel } from '../judge/ask.ts';
import type { ShownMessage } from '../record/messages.ts';
import { buttonsText, listPressable, type Pressable } from '../record/part-text.ts';
import type { UserAct } from '../record/record.ts';
import { shorten } from '../redact/cut.ts';
import { goalAt } from '../scenario/describe.ts';
import type { Goal } from '../scenario/scenario.ts';
import { Fault } from '../util/fault.ts';
import type { Json } from '../util/json.ts';
import { fillParagraphs } from '../util/template.ts';
import { type Brief, isStatedIn, listCalls, openBriefs } from './brief.ts';
import type { AskAside } from './side-questions.ts';
import { MAX_READ, type UserOptions, type UserSession, type UserView } from './user.ts';

const WHICH = `In a chat, an agent wrote: {answer}

The customer wants: {intent}

The customer is about to type: {reply}

It could press one of these buttons instead:
{buttons}

Which button says the same as that reply, or leads to what the customer wants? Answer "none" if no button does.

Answer with JSON alone: {"label": "the button's number, or none"}`;

/** Other decisions carry something that no button can say, or are no answer at all. */
const MAY_PRESS: readonly UserAct['kind'][] = ['pursue', 'inform', 'choose', 'accept', 'decline', 'improvise'];

/**
 * Presses the button that says what `user` has decided to say, and otherwise lets it type. Code settles the plain
 * cases, and `ask` has a model read the others. The decision stays as it was, so a press approves nothing by accident.
 */
export function withButtons(user: UserSession, { scenario, facts, now }: UserOptions, ask?: AskAside): UserSession {
  let briefAt: ReturnType<typeof openBriefs> | undefined;

  async function choose(view: UserView, answer: ShownMessage, buttons: Pressable[]): ReturnType<UserSession['next']> {
    // The labels would be read as the end of the answer, in place of its question.
    const messages = view.messages.with(-1, { ...answer, content: withoutYesAndNo(answer) });
    const action = await user.next({ ...view, messages });
    if (action.type !== 'say' || !action.act || !MAY_PRESS.includes(action.act.kind) || action.leaving) return action;
    const { act, text } = action;
    briefAt ??= openBriefs(scenario, facts, now);
    const brief = briefAt(view.turn);
    const fitting = buttons.filter((one) => maySay(one, action.text, act, brief));
    let found = findPlainly(fitting, act, text, brief);
    if (!found && ask && fitting.length > 0) {
      const labels = fitting.map((_, index) => String(index + 1));
      const prompt = fillParagraphs(WHICH, {
        answer: JSON.stringify(answer.content.slice(-MAX_READ)),
        intent: brief.intent.text,
        reply: JSON.stringify(text),
        buttons: fitting.map(({ name }, index) => `${index + 1}: ${JSON.stringify(name)}`).join('\n'),
      });
      const { reply } = await ask({ turn: view.turn, about: prompt }, async (model, signal) => {
        return (await askForLabel(model, prompt, [...labels, 'none'], signal)) ?? 'none';
      });
      found = fitting[labels.indexOf(reply)];
    }
    if (!found && !ask && fitting.length > 0 && isOfferedAgain(view, buttons))
      throw cannotChoose(buttons, findUntold(buttons, brief, goalAt(scenario, view.turn)));
    if (!found) return action;
    // A menu that the user could use is no setback.
    const request = act.request === 'none' || act.request === 'unclear' ? 'choice' : act.request;
    return { ...action, text: found.name, parts: [{ type: 'press', ...found.button }], act: { ...act, request } };
  }

  return {
    ...user,
    next(view) {
      const answer = view.messages.at(-1);
      const buttons = answer?.parts && answer.visit === view.visit ? listPressable(answer.parts) : [];
      return answer && buttons.length > 0 ? choose(view, answer, buttons) : user.next(view);
    },
  };
}

/** The answer without its rows of buttons, where they only offer a yes or a no. */
function withoutYesAndNo({ content, parts = [] }: ShownMessage): string {
  const rows = parts.flatMap((part) => (part.type === 'buttons' ? [part.buttons] : []));
  return rows
    .filter((buttons) => buttons.some(({ text }) => stanceOf(text)))
    .reduce((text, buttons) => text.replace(buttonsText(buttons), '').trim(), content);
}

function stanceOf(label: string): 'yes' | 'no' | undefined {
  const kind = readReply(label, [], {});
  return kind === 'yes' || kind === 'no' ? kind : undefined;
}

/** A yes or a no is only for a user that says so, and a user that gives details presses only what holds them all. */
function maySay({ name, button }: Pressable, text: string, act: UserAct, brief: Brief): boolean {
  const stance = stanceOf(button.text);
  if (stance && stance !== stanceTaken(act, text)) return false;
  const given = [...(act.facts ?? []), ...Object.keys(act.values ?? {})];
  const label = brief.read(name);
  return brief.allDetails.every((detail) => !given.includes(detail.name) || isStatedIn(label, detail));
}

/** Only the words show it where the user follows its directions. */
function stanceTaken({ kind }: UserAct, text: string): 'yes' | 'no' | undefined {
  if (kind === 'accept' || kind === 'decline') return kind === 'accept' ? 'yes' : 'no';
  const stance = stanceOf(text.split(/[,.!]/)[0] ?? '');
  return stance === 'no' || kind === 'improvise' ? stance : undefined;
}

function findPlainly(buttons: Pressable[], act: UserAct, text: string, brief: Brief): Pressable | undefined {
  const only = (fits: (one: Pressable) => boolean): Pressable | undefined => {
    const found = buttons.filter(fits);
    return found.length === 1 ? found[0] : undefined;
  };
  if (act.kind === 'decline') return only(({ button }) => stanceOf(button.text) === 'no');
  const isDetail = ({ name }: Pressable): boolean =>
    !isNegative(name.toLowerCase()) && brief.allDetails.some((one) => isStatedIn(brief.read(name), one));
  const isWanted = ({ name }: Pressable): boolean => !stanceOf(name) && namesWish(name, brief);
  // Directions may put a condition on any choice, which only a model can follow.
  const byBrief = (): Pressable | undefined =>
    brief.directions.hasCondition ? undefined : (only(isDetail) ?? only(isWanted));
  const isYes = ({ button }: Pressable): boolean => stanceOf(button.text) === 'yes';
  return only(({ name }) => name.toLowerCase() === text.toLowerCase()) ?? only(isYes) ?? byBrief();
}

/** Whether a label is part of the name of a tool that the goal asks for, or a phrase of the intent. */
function namesWish(label: string, { tasks, intent }: Brief): boolean {
  const words = contentWords(label);
  if (words.length === 0 || isNegative(label.toLowerCase())) return false;
  if (tasks.some((task) => words.every((word) => task.words.includes(word)))) return true;
  return !isNegative(intent.folded) && ` ${contentWords(intent.text).join(' ')} `.includes(` ${words.join(' ')} `);
}

/** The user typed its answer to these buttons, and got them again. */
function isOfferedAgain({ messages, said }: UserView, buttons: readonly Pressable[]): boolean {
  const [before, now] = [messages.at(-3), messages.at(-1)];
  const earlier = listPressable(before?.parts);
  const isSame = earlier.length === buttons.length && earlier.every(({ name }, index) => name === buttons[index]?.name);
  return isSame && !said.at(-1)?.parts && Boolean(now?.content.endsWith(before?.content ?? ''));
}

/** An argument of the goal that a button holds, but that the brief does not give the user. */
function findUntold(buttons: readonly Pressable[], brief: Brief, goal: Goal): string | undefined {
  const untold = listCalls(goal)
    .flatMap(([, args]) => args)
    .filter(([name]) => !brief.details.some((detail) => detail.name === name));
  const isOffered = ([, value]: [string, Json]): boolean =>
    isScalar(value) && buttons.some(({ name }) => mentions(name, value));
  return untold.find(isOffered)?.[0];
}

function cannotChoose(buttons: readonly Pressable[], untold: string | undefined): Fault {
  const advice = untold
    ? `The user does not know the goal's ${untold}, because an intent replaces the goal: give it in intent or facts.`
    : "Add a rule whose say is the button's label, or have a model play the user.";
  const names = buttons.map(({ name }) => name);
  const message = `The agent waits for a button, and rules cannot tell which fits the brief: ${shorten(names.join(' | '), 200)}. ${advice}`;
  return new Fault('simulator_error', message, { errorCode: 'user_error' });
}
