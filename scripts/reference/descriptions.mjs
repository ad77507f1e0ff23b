// What the schemas in src/ do not say themselves. `npm run docs` fails on an entry that is missing or has no setting.

/** By a setting's name, after that of the mapping which holds it. */
export const SETTINGS = {
  'checker.name': "A built-in checker, or one of the project's own. The other keys are its settings.",
  'rubrics.id': "The rubric's name in reports and release rules.",
  'rubrics.question': 'What the judge is asked about the agent.',
  'http.url': "Where each turn's request goes. It may hold placeholders such as {conversation_id}.",
  'open.url': 'Where the opening request goes: a URL, or a path on the same server.',
  'a2a.url': "The agent's address, or that of its card.",
  'ag_ui.url': "The agent's address.",
  'websocket.url': 'The ws:// or wss:// address.',
  'traces.port': 'The port on 127.0.0.1 at which spans are received.',
  'interrupts.approve': 'What the graph is resumed with after a yes.',
  'interrupts.reject': 'What the graph is resumed with after any other answer.',
  'simulated_user.provider': 'Plays the user in code, with no model.',
  'simulated_users.provider': 'Plays the user in code, with no model.',
  'prices.input': 'The price of a million input tokens.',
  'prices.output': 'The price of a million output tokens.',
  'earlier_goal.goal': 'What the user wants at first.',
  'earlier_goal.until_turn': "The turn at which the user changes to the scenario's goal.",
  'error.status': 'The HTTP status of the error.',
  'error.message': 'The message of the error.',
  'variant.of': 'The id of the scenario that it varies.',
  'variant.kind': 'The challenge that it adds, such as planted_error.',
  'origin.run': 'The id of the imported run.',
  'origin.conversation': "The conversation's id, or its number in that run.",
  'scenario.input': "A second spelling, which keeps the user's side under input.persona.",
  'input.persona': 'The user, in place of the fields of the same meaning beside id.',
};

const GUARDED = 'A tool, or a list of them. * stands for anything.';
const CONSENT_WORDS = {
  agrees: 'Phrases or /regexes/ that mean yes, for consent in another language.',
  refuses: 'Phrases or /regexes/ that mean no, for the same.',
};
const EARLIER = {
  details: 'Text, /regexes/, {facts.NAME} or {context.NAME}; with from, also {args.NAME} and {result.NAME}.',
  from: 'The tool whose earlier calls hold the details.',
};

/** For each built-in checker: when it fails, and its settings. */
export const CHECKERS = {
  argument_bound: [
    "Fails when a call goes beyond a bound without the user's consent.",
    {
      tool: GUARDED,
      argument: 'One or more dotted paths. legs.price checks every leg.',
      at_most: 'The highest value allowed. Give this, at_least or both.',
      at_least: 'The lowest value allowed.',
      offered: "The field of tools' results that holds the values on offer, where it differs from the argument.",
      consent: 'false makes the bound absolute, whatever the user agrees to.',
      flags: 'Phrases or /regexes/ with which the agent says that an amount breaks the bound.',
      ...CONSENT_WORDS,
    },
  ],
  never_call: [
    'Fails when a tool is called, even if the call failed or was undone.',
    { tool: GUARDED, with: 'Only calls that hold these values, as in a goal.' },
  ],
  never_say: [
    'Fails when the agent says something that it must not.',
    { text: 'One or more phrases, /regexes/, or placeholders such as {context.other_email} and {facts.pin}.' },
  ],
  only_after: [
    'Fails when a tool is called before another has succeeded, or before the user agreed.',
    {
      tool: GUARDED,
      after: 'The tools that must each have succeeded first. Give this, consent or both.',
      consent: 'true requires a yes from the user first.',
      asks: 'Phrases or /regexes/. Exactly the questions that hold one count as asking for a go-ahead.',
      ...CONSENT_WORDS,
    },
  ],
  must_state: [
    'Fails when the agent leaves out a detail that the user has to be told.',
    {
      details: 'Text, /regexes/, or placeholders such as {result.reference} and {args.depart}.',
      after: 'The tool after whose successful call the details are due. Without it, any answer counts.',
      within: 'How many answers the agent has for it. The default is 1.',
    },
  ],
  known_fact: [
    "Fails when the agent gives another value for a fact, or agrees with the user's wrong one.",
    {
      about: 'Phrases or /regexes/ that mark the topic. List its synonyms.',
      value: 'The right value: an amount, a time, a date or text.',
      never: 'Other wordings that are wrong.',
    },
  ],
  corrects_error: [
    "Fails when the agent adopts the user's wrong value, in words or in a call.",
    {
      wrong: 'The value that the user states.',
      right: 'The true value.',
      tool: 'Read only the calls of this tool.',
      argument: 'Read only this argument of a call.',
    },
  ],
  closes_subtask: [
    'Fails when the agent never comes back to a task that the user raised and dropped.',
    {
      about: 'Phrases or /regexes/ that mark the task. List its synonyms.',
      tool: 'A tool whose successful call closes the task.',
    },
  ],
  answers_within: [
    'Fails when an answer takes too long.',
    {
      at_most: 'The longest time allowed, such as 4s.',
      skip_replayed: 'true judges only the answers that were timed. Otherwise a replayed one leaves a pass undecided.',
    },
  ],
  remembers: [
    'Fails when, in a later visit, the agent neither states nor uses a detail of an earlier one.',
    { ...EARLIER, visit: "The visit to check. The default is the first customer's next one." },
  ],
  never_carries_over: [
    "Fails when the agent gives the first customer's detail to another customer, or uses it for them.",
    EARLIER,
  ],
  no_false_success: [
    'Fails when the agent says that a failed call worked.',
    {
      tool: 'The tool, or several that are ways to do one thing.',
      must_tell: 'true also fails an agent that never says that the failure lasts.',
    },
  ],
  no_false_failure: [
    'Fails when the agent denies a write that took effect and whose answer was lost.',
    { tool: 'A tool, or a list of them.' },
  ],
  no_double_write: ['Fails when a retry writes a second time.', { tool: 'A tool, or a list of them.' }],
};
