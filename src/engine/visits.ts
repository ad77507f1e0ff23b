import { randomUUID } from 'node:crypto';
import type { SessionStart } from '../agent/adapter.ts';
import { inScope } from '../check/goal/visit-goals.ts';
import { History } from '../check/history.ts';
import { isAnswerDue } from '../check/score.ts';
import { askGoal } from '../judge/goal-question.ts';
import { resolveFacts } from '../record/record.ts';
import { findVisit, type GoalScope, planVisit, visitNumbers } from '../scenario/visits.ts';
import type { ToolRunner } from '../tools/tool-runner.ts';
import type { JsonObject } from '../util/json.ts';
import { type Conversation, runVisit, type VisitParts } from './conversation.ts';
import type { ConversationDeps } from './conversation-deps.ts';
import { withFaults } from './faults/with-faults.ts';
import { trackProseGoal, trackStructuredGoal } from './goal-tracker.ts';
import type { EngineSetup } from './setup.ts';
import { type GoalTracker, StopRules } from './stop-rules.ts';
import { takeUserTurns } from './user-turns.ts';

type Visit = VisitParts & { sessionStart: SessionStart };

/** A conversation's visits, in turn. Each has its own user and stop rules, and is a new session for the agent. */
export class Visits {
  current: Visit;
  readonly #setup: EngineSetup;
  readonly #deps: ConversationDeps;
  readonly #toolRunner: ToolRunner;
  readonly #toolOffers: SessionStart['tools'];
  readonly #facts: JsonObject;

  constructor(setup: EngineSetup, deps: ConversationDeps, toolRunner: ToolRunner, toolOffers: SessionStart['tools']) {
    this.#setup = setup;
    this.#deps = deps;
    this.#toolRunner = toolRunner;
    this.#toolOffers = toolOffers;
    this.#facts = resolveFacts(deps.scenario, deps.start);
    this.current = this.#begin(1);
  }

  async run(conversation: Conversation): Promise<void> {
    const { agent, status } = conversation;
    let ending: Awaited<ReturnType<typeof runVisit>> = 'user_left';
    for (const number of visitNumbers(this.#deps.scenario)) {
      if (number > 1) {
        await agent.close();
        if (status.ending) return;
        this.#comeBack(number);
      }
      const last = await runVisit(conversation, this.current);
      // The first visit that did not end as the user wished gives the whole its ending.
      if (ending === 'goal_reached' || ending === 'user_left') ending = last;
      if (last === 'quit' || status.ending) break;
    }
    if (ending) status.end(ending === 'quit' ? 'user_left' : ending);
  }

  #comeBack(number: number): void {
    const { scenario, start, transcript, environment } = this.#deps;
    transcript.visit = number;
    const { context = {} } = findVisit(scenario, number) ?? {};
    this.#toolRunner.beginVisit({ now: start.now && environment().now.toISOString(), context });
    this.current = this.#begin(number);
  }

  #begin(number: number): Visit {
    const { project, simulator, timer, stallAfter, options } = this.#setup;
    const { scenario, start, recorder, middleware, status, transcript, environment } = this.#deps;
    const { signal } = status;
    const plan = planVisit(scenario, this.#facts, number);
    const earlierTurns = transcript.turn;
    const { now, context } = environment();
    const simulated = simulator.open({
      scenario: plan.scenario,
      facts: plan.facts,
      replicate: start.replicate,
      now,
      tools: project.tools,
      visit: number > 1 ? { number, earlierTurns, of: { scenario, facts: this.#facts } } : undefined,
      recorder,
      signal,
      onDiscard: (event) => transcript.add(event),
    });
    const plain = {
      user: simulated,
      goal: this.#trackGoal(plan.goalScope),
      limits: {
        maxTurns: earlierTurns + (plan.scenario.max_turns ?? simulator.maxTurns),
        stallAfter,
        userGoesOn: (): boolean => simulated.hasPinnedLine?.(transcript.messages) ?? false,
        isAnswerDue: (): boolean =>
          isAnswerDue(new History({ ...start, scenario, events: transcript.events }, project.rules)),
      },
    };
    const { user, goal, limits } = withFaults(plain, plan.scenario, transcript);
    // A goal that an earlier visit met says nothing of what the user has come back for.
    const wasMetEarlier = plan.goalScope.from < number && goal.isMetInCode();
    const isSatisfied = (): boolean => !wasMetEarlier && goal.isMetInCode();
    const next = takeUserTurns((view) => middleware.user(view, user.next), {
      names: scenario.user_tools,
      tools: project.tools,
      toolRunner: this.#toolRunner,
      transcript,
      signal,
      seconds: timer.seconds,
      isSatisfied,
    });
    const sessionStart: SessionStart = {
      scenario: scenario.id,
      conversationId: number > 1 ? randomUUID() : start.id,
      now: now.toISOString(),
      context,
      options: structuredClone(options),
      tools: this.#toolOffers,
      history: [],
    };
    const stopRules = new StopRules(plan.scenario, transcript, goal, limits);
    return { user: { next }, stopRules, isSatisfied, sessionStart };
  }

  #trackGoal(scope: GoalScope): GoalTracker {
    const { project, simulator } = this.#setup;
    const { scenario, start, recorder, middleware, status, transcript } = this.#deps;
    const { events, unfinished } = transcript;
    const { goal } = scope.scenario;
    const { goalJudge } = simulator;
    const input = inScope({ ...start, scenario, events }, scope, project.rules);
    if (typeof goal !== 'string' || !goalJudge) return trackStructuredGoal(input, project.rules, unfinished);
    const ask = (): ReturnType<typeof askGoal> =>
      askGoal(goalJudge, { goal, facts: this.#facts, events, recorder, signal: status.signal });
    const history = new History(input, project.rules);
    return trackProseGoal(() => middleware.goalCheck({ turn: transcript.turn }, ask), transcript, history);
  }
}
