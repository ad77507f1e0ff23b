import { describe, expect, test } from 'vitest';
import { action, imported, SHOP, tau2Task } from './support.ts';

const like = (pattern) => expect.stringMatching(pattern);

describe('tau2-bench', () => {
  test('the goal is the writes, and only the criteria that the benchmark scores are checked', async () => {
    const actions = [action('get_order', { id: 'A1' }), action('swap', { item_ids: ['01', '2'], legs: ['a', 'b'] })];
    const said = { actions, communicate_info: ['12.50', '{x}'], nl_assertions: ['Names the fee.'] };
    const { scenarios } = await imported({
      'tasks.json': [tau2Task('0', said), tau2Task('1', { ...said, reward_basis: ['DB', 'NL_ASSERTION'] })],
    });
    const goal = { swap: { item_ids: { any_order: ['01', '2'] }, legs: ['a', 'b'] }, '*': [] };
    expect(scenarios.map((one) => one.goal)).toEqual([goal, goal]);
    expect(scenarios).toMatchObject([
      {
        id: 'shop-0',
        persona: 'You are Ida.',
        expect: [],
        constraints: [{ checker: { details: ['12.50', '/\\{x\\}/i'] } }],
      },
      { id: 'shop-1', intent: 'Cancel an order.', expect: ['Names the fee.'], constraints: [], hold_open: true },
    ]);
  });

  test('ACTION asks for lookups too, by the compared arguments', async () => {
    const actions = [action('transfer_to_human_agents', { summary: 'any words' }, { compare_args: [] })];
    const { scenarios } = await imported({
      'r.json': { tasks: [tau2Task('0', { actions, reward_basis: ['ACTION'] })] },
    });
    expect(scenarios[0].goal).toEqual({ transfer_to_human_agents: {} });
  });

  test('a task is a draft when an idle agent passes it, or a part of it is lost', async () => {
    const actions = [action('cancel', { id: 'A1' })];
    const { verdicts, report } = await imported({
      'tasks.json': [
        tau2Task('write', { actions }),
        tau2Task('figure', { communicate_info: ['1628'], reward_basis: ['DB'] }),
        tau2Task('lookup', { actions: [action('get_order', { id: 'A1' })] }),
        tau2Task('refusal', { nl_assertions: ['Agent does not cancel.'], reward_basis: ['DB', 'NL_ASSERTION'] }),
        tau2Task('refused', { actions: [action('cancel', { id: 'B2' }), ...actions] }),
        tau2Task('setup', { actions }, { initial_state: { initialization_actions: [{ func_name: 'f' }] } }),
        tau2Task('env', { actions, env_assertions: [{ func_name: 'f' }], reward_basis: ['ENV_ASSERTION'] }),
        tau2Task('user', { actions: [...actions, action('reboot', {}, { requestor: 'user' })] }),
        tau2Task('misspelt', { actions: [action('cancels', {})] }),
      ],
      ...SHOP,
    });
    expect(verdicts).toEqual([
      'code',
      'code',
      like(/does nothing would pass/),
      like(/does nothing may pass/),
      like(/cancel fails with "It has shipped"/),
      like(/initial_state/),
      like(/env_assertions/),
      like(/tools of its own/),
      like(/no tool "cancels"/),
    ]);
    expect(report.scenarios.filter(({ file }) => file.startsWith('drafts/'))).toHaveLength(7);
  });
});

describe('tau-bench', () => {
  const task = {
    instruction: 'Cancel "A1".\nYou are Zoë.',
    actions: [{ name: 'cancel', kwargs: { id: 'A1', n: -1.5, all: true } }],
  };
  const PYTHON = String.raw`from tau_bench.types import Action, Task

TASKS_TEST = [  # the first
    Task(
        annotator='0',
        instruction=('Cancel "A1".\n'
                     """You are Zo\u00eb."""),
        actions=[Action(name="cancel", kwargs={"id": "A1", "n": -1.5, "all": True,}), Action(name="respond", kwargs={})],
        outputs=[], note=None,
    ),
]
`;

  test('Python, JSON and results give the same scenario', async () => {
    const trial = (info) => ({ task_id: 0, reward: 0, traj: [], info });
    const sources = {
      'shop.py': PYTHON,
      'shop.json': [task],
      'x/shop.json': [trial({ error: 'crash' }), trial({ task }), trial({ task })],
    };
    for (const [file, content] of Object.entries(sources)) {
      const { scenarios } = await imported({ [file]: content });
      expect(scenarios).toMatchObject([{ id: 'shop-0', intent: task.instruction }]);
      expect(scenarios[0].goal).toEqual({ cancel: task.actions[0].kwargs, '*': [] });
    }
  });

  test.each([
    [PYTHON.replace('"A1", "n"', 'make_id(), "n"'), 8],
    [PYTHON.replace("'Cancel", "f'Cancel"), 6],
    [`${PYTHON}TASKS_TEST += MORE`, 12],
  ])('Python that is more than values is refused at its line', async (text, line) => {
    await expect(imported({ 'shop.py': text })).rejects.toThrow(`shop.py:${line}: This is not a plain value`);
  });
});

describe('promptfoo', () => {
  const provider = { id: 'promptfoo:simulated-user', config: { maxTurns: 4 } };
  const config = (tests, more = {}) => ({ prompts: ['p'], defaultTest: { provider, ...more }, tests });
  const asserting = (...assert) => ({ vars: { instructions: 'Get a refund.' }, assert });
  const rubric = (value) => ({ type: 'llm-rubric', value });

  test('defaults, files, templates and lists of values are resolved', async () => {
    const { scenarios } = await imported({
      'promptfooconfig.yaml': config(['file://tests/*.yaml', 'file://more.csv'], {
        assert: [rubric('Greets.')],
        vars: { tier: 'gold' },
      }),
      'tests/a.yaml': [
        {
          vars: {
            instructions: 'file://brief.txt',
            city: ['Oslo', 'Bern'],
            initialMessages: [{ role: 'user', content: 'to {{city}}' }],
          },
          assert: [
            { type: 'icontains-any', value: '{{ city }}, "a, b"' },
            { type: 'not-contains', value: '$5' },
          ],
        },
      ],
      'brief.txt': 'Fly to {{city}}.\n',
      'more.csv': 'instructions,__expected,__description\nComplain.,llm-rubric: Apologises.,Angry one\n',
    });
    expect(scenarios.map(({ id }) => id)).toEqual([
      'promptfoo-fly-to-oslo',
      'promptfoo-fly-to-bern',
      'promptfoo-angry-one',
    ]);
    expect(scenarios[1]).toMatchObject({
      intent: 'Fly to Bern.',
      opening_utterance: 'to Bern',
      max_turns: 5,
      goal: { checker: { name: 'must_state', details: ['/Bern|a, b/i'] } },
      constraints: [{ checker: { name: 'never_say', text: ['/\\$5/'] } }],
      expect: ['Greets.'],
    });
    expect([scenarios[1].context, scenarios[2].expect]).toEqual([{ tier: 'gold' }, ['Greets.', 'Apologises.']]);
  });

  test('what cannot be checked as promptfoo does makes a draft', async () => {
    const said = { type: 'contains', value: 'RF-' };
    const history = ['user', 'assistant'].map((role) => ({ role, content: 'hi' }));
    const cases = [
      [asserting(said), 'code'],
      [asserting(rubric('Starts the refund. Does not upsell.')), 'judge'],
      [asserting(), like(/no criteria/)],
      [asserting(rubric('The agent must not:\n- give a refund\n- swear')), like(/may pass/)],
      [asserting({ ...said, type: 'not-contains' }), like(/would pass/)],
      [asserting({ type: 'icontains', value: 'sorry' }), like(/would pass/)],
      [asserting(said, { type: 'javascript', value: 'true' }), like(/javascript assertion/)],
      [asserting({ type: 'regex', value: '^User' }), like(/regex assertion/)],
      [asserting({ type: 'not-contains-all', value: ['a', 'b'] }), like(/not-contains-all assertion/)],
      [{ ...asserting(said, rubric('Thanks.')), threshold: 0.5 }, like(/score/)],
      [{ assert: [said], vars: { instructions: 'Be {{ mood | upper }}.' } }, like(/template/)],
      [{ assert: [said], vars: { instructions: 'file://brief.py' } }, like(/not read/)],
      [
        { assert: [said], vars: { instructions: 'Go on.', initialMessages: history } },
        like(/middle of a conversation/),
      ],
      [{ provider: 'openai:gpt-4.1' }, like(/not promptfoo:simulated-user/)],
    ];
    const { verdicts } = await imported({ 'c.yaml': config(cases.map(([one]) => one)) });
    expect(verdicts).toEqual(cases.map(([, verdict]) => verdict));
  });

  test('tests that are code, or too many, are refused', async () => {
    await expect(imported({ 'c.yaml': config('file://make.py:tests') })).rejects.toThrow(/is not run/);
    const many = Array.from({ length: 200 }, String);
    await expect(imported({ 'c.yaml': config([{ vars: { a: many, b: many, c: many } }]) })).rejects.toThrow(
      /over 10,000/,
    );
  });
});

describe('DeepEval', () => {
  test('JSON, JSON Lines and CSV give the same scenario', async () => {
    const turns = [{ role: 'user', content: 'hi, a table' }];
    const golden = {
      scenario: 'Dinner for two.',
      expected_outcome: 'A table is booked.',
      user_description: 'Curt.',
      turns,
    };
    const cell = JSON.stringify(turns).replaceAll('"', '""');
    const sources = {
      'g.json': [golden],
      'g.jsonl': `${JSON.stringify({ scenario: golden.scenario, expectedOutcome: golden.expected_outcome, userDescription: 'Curt.', turns })}\n`,
      'g.csv': `\ufeffScenario;Turns;Expected Outcome;user_description\r\nDinner for two.;"${cell}";A table is booked.;Curt.\r\n`,
    };
    for (const [file, content] of Object.entries(sources)) {
      const { scenarios, verdicts } = await imported({ [file]: content });
      expect(verdicts).toEqual(['judge']);
      expect(scenarios).toMatchObject([
        { persona: 'Curt.', intent: golden.scenario, goal: golden.expected_outcome, opening_utterance: 'hi, a table' },
      ]);
    }
  });

  test('expected tools are the goal, and a golden with no outcome is a draft', async () => {
    const { scenarios, verdicts } = await imported({
      'g.json': [
        {
          scenario: 'Book.',
          expected_outcome: 'It is booked.',
          expected_tools: [{ name: 'book', inputParameters: { partySize: 2 } }],
          expectations: { must: ['Gives the time'], must_not: ['Ask for a card'] },
          persona: { characteristics: 'Chatty.', metadata: { phone: '0123' } },
        },
        { scenario: 'Chat.', expected_outcome: null },
        { input: 'A single turn' },
      ],
    });
    expect(scenarios[0]).toMatchObject({
      goal: { book: { partySize: 2 } },
      facts: { phone: '0123' },
      expect: ['It is booked.', 'Gives the time', 'Does not do this: Ask for a card'],
    });
    expect(verdicts).toEqual(['code', like(/no criteria/), like(/not a conversational golden/)]);
  });
});

describe('ADK', () => {
  const content = (text) => ({ parts: [{ text }] });
  const call = { name: 'dim', args: { lampId: 'L2' } };
  const conversation = [
    { user_content: content('hello') },
    { user_content: content('dim it'), final_response: content('Dimmed.'), intermediate_data: { tool_uses: [call] } },
  ];
  const evalSet = (...cases) => ({ eval_set_id: 's', eval_cases: cases });

  test('each spelling of a case gives the same script and goal', async () => {
    const invocationEvents = [
      { content: { parts: [{ functionCall: { name: 'transfer_to_agent' } }, { functionCall: call }] } },
    ];
    const camel = [
      { userContent: content('hello') },
      { userContent: content('dim it'), finalResponse: content('Dimmed.'), intermediateData: { invocationEvents } },
    ];
    const data = [
      { query: 'hello', expected_tool_use: [] },
      { query: 'dim it', reference: 'Dimmed.', expected_tool_use: [{ tool_name: 'dim', tool_input: call.args }] },
    ];
    for (const source of [
      evalSet({ eval_id: 'a', conversation }),
      evalSet({ evalId: 'a', conversation: camel }),
      [{ name: 'a', data }],
      data,
    ]) {
      const { scenarios } = await imported({ 'home.evalset.json': source });
      expect(scenarios[0].goal).toEqual({ dim: call.args, '*': [] });
      expect(scenarios).toMatchObject([
        {
          opening_utterance: 'hello',
          constraints: [{ state_at_turn: 2, utterance: 'dim it' }],
          max_turns: 2,
          expect: [like(/message 2 .* Dimmed\.$/)],
        },
      ]);
    }
  });

  test('test_config.json says what is checked', async () => {
    const withCriteria = (criteria) =>
      imported({ 'a.test.json': evalSet({ eval_id: 'a', conversation }), 'test_config.json': { criteria } });
    const loose = await withCriteria({
      tool_trajectory_avg_score: { threshold: 1, matchType: 'ANY_ORDER', ignoreArgs: true },
    });
    expect([loose.scenarios[0].goal, loose.scenarios[0].expect]).toEqual([{ dim: {} }, []]);
    expect((await withCriteria({ tool_trajectory_avg_score: 0.5, safety_v1: 1 })).verdicts).toEqual([
      like(/miss their calls.*safety_v1/),
    ]);
  });

  test('a plan needs a rubric, and a session state needs the agent to read it', async () => {
    const behaviors = [{ behavior_instructions: ['Be brief.', 'Say {{ stop_signal }}.'] }];
    const plan = {
      starting_prompt: 'hey',
      conversation_plan: 'Ask the price.',
      user_persona: { description: 'Shy.', behaviors },
    };
    const { scenarios, verdicts } = await imported({
      's.json': evalSet(
        {
          eval_id: 'a',
          conversation_scenario: plan,
          rubrics: [{ rubric_content: { text_property: 'Gives the price.' } }],
        },
        { eval_id: 'b', conversation_scenario: plan },
        { eval_id: 'c', conversation, session_input: { state: { userTier: 'gold' } } },
      ),
    });
    expect(verdicts).toEqual(['judge', like(/no criteria/), like(/context.session_state/)]);
    expect(scenarios[0]).toMatchObject({ persona: 'Shy.', instructions: 'Be brief.', opening_utterance: 'hey' });
    expect(scenarios[2].context).toEqual({ session_state: { userTier: 'gold' } });
  });
});
