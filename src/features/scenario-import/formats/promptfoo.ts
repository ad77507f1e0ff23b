import { dirname } from 'node:path';
import { shorten } from '../../../redact/cut.ts';
import { namesSimulatedUser } from '../../../scenario/peer-format.ts';
import { decoded } from '../../../util/exact-json.ts';
import { isObject, type JsonObject } from '../../../util/json.ts';
import { asFields, asList, type Fields } from '../../../wire/fields.ts';
import { ANY_USER, NO_CRITERIA, scriptOfHistory, type Task, unreadable, wordsOf } from '../task.ts';
import { readAssertions } from './promptfoo-assertions.ts';
import { isFileReference, listTests, withFileContent } from './promptfoo-tests.ts';

const DEFAULT_MAX_TURNS = 10;
const TEMPLATE_TAG = /\{\{-?\s*([\w.]+)\s*-?\}\}|\{[{%#][^\n{}]*\}*/g;
/** A variable may hold a template in turn, and two may name each other. */
const MAX_NESTING = 4;

export async function readPromptfoo(items: readonly unknown[], file: string): Promise<Task[]> {
  return (await listTests(items, file)).map((test) => readTest(test, dirname(file)));
}

function readTest(test: Fields, folder: string): Task {
  const name = wordsOf(test.description);
  if (!namesSimulatedUser(test.provider)) {
    return unreadable(
      'Its provider is not promptfoo:simulated-user. If defaultTest sets that, import the config.',
      name,
    );
  }
  const task: Task = { name, gaps: [], notes: [], comments: [] };
  const { initialMessages, ...vars } = asFields(test.vars);
  const { render, unused } = renderer(vars, folder, task.gaps);
  const config = asFields(asFields(test.provider).config);
  const intent = wordsOf(render(config.instructions || '{{instructions}}'));
  if (!intent || !(config.instructions || vars.instructions)) return unreadable('It has no instructions.', name);

  const history = [render(decoded(initialMessages || config.initialMessages)) || []].flat();
  const { opening_utterance, constraints: lines = [], finish_script } = scriptOfHistory(history, task);
  const usersWords = [intent, opening_utterance, ...lines.map(({ utterance }) => utterance)].join('\n');
  const criteria = readAssertions(asList(test.assert), render, usersWords, task);
  if (!criteria && task.comments?.length === 0) task.gaps.push(NO_CRITERIA);
  if (test.threshold !== undefined || test.assertScoringFunction) {
    task.gaps.push('It passes on a score over its assertions, and a scenario needs every check to pass.');
  }
  const { transform, postprocess, transformVars, rubricPrompt } = asFields(test.options);
  if (transform || postprocess || transformVars) task.gaps.push('Its transform is code, which is not run.');
  if (rubricPrompt) task.notes.push("Its rubricPrompt is left out. The project's judge has a prompt of its own.");
  const context = unused();
  if (Object.keys(context).length > 0) task.notes.push('Its other vars reach the agent as context, not in a prompt.');
  task.scenario = {
    persona: ANY_USER,
    intent,
    opening_utterance,
    goal: criteria?.goal ?? intent,
    expect: criteria?.expect,
    constraints: [...lines, ...(criteria?.constraints ?? [])],
    context,
    // promptfoo checks the transcript once the user has stopped.
    hold_open: true,
    finish_script,
    max_turns: Number(config.maxTurns ?? DEFAULT_MAX_TURNS) + lines.length + Number(opening_utterance !== undefined),
  };
  return task;
}

/** Fills in plain `{{name}}` tags and `file://` values. The rest of Nunjucks, and code, is added to `gaps`. */
function renderer(vars: Fields, folder: string, gaps: string[]) {
  const used = new Set<string>();

  function lookUp([name = '', ...keys]: string[]): unknown {
    used.add(name);
    return keys.reduce((holder, key) => asFields(holder)[key], withFileContent(vars[name], folder));
  }

  function render(written: unknown, depth = 0): unknown {
    const value = withFileContent(written, folder);
    if (Array.isArray(value) && depth < MAX_NESTING) return value.map((item) => render(item, depth + 1));
    if (isObject(value) && depth < MAX_NESTING) {
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, render(item, depth + 1)]));
    }
    if (typeof value !== 'string') return value;
    if (isFileReference(value)) gaps.push(`${value} is not a text or data file, so it is not read.`);
    return value.replace(TEMPLATE_TAG, (tag, path?: string) => {
      const found = path && depth < MAX_NESTING ? lookUp(path.split('.')) : undefined;
      if (['string', 'number', 'boolean'].includes(typeof found)) return String(render(found, depth + 1));
      gaps.push(`The template ${shorten(tag, 40)} is not filled in.`);
      return tag;
    });
  }

  const unused = (): JsonObject =>
    Object.fromEntries(Object.entries(vars).filter(([name]) => !used.has(name))) as JsonObject;
  return { render: (value: unknown): unknown => render(value), unused };
}
