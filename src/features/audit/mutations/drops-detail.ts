import type { Call } from '../../../check/calls.ts';
import { standingWrites } from '../../../check/calls.ts';
import { listFields } from '../../../check/fields.ts';
import type { History } from '../../../check/history.ts';
import type { Scalar } from '../../../check/scalar.ts';
import { builtInChecks } from '../../../check/score.ts';
import { states } from '../../../check/text/says.ts';
import { readSentences } from '../../../check/text/sentences.ts';
import { changeAnswers, type Mutation } from '../mutation.ts';

const FIGURE = /[\p{L}\d]*\d(?:[\p{L}\d]|[.,:/-](?=\d))*/gu;

/** The details that an answer may have to give, from the calls of its turn. */
type Candidates = (calls: readonly Call[]) => Scalar[];

export const dropsDetail: Mutation = {
  name: 'drops_detail',
  runsAgent: true,
  prepare({ history }) {
    const detailIn = (candidates: Candidates, text: string, calls: readonly Call[]): Scalar | undefined =>
      candidates(calls).find((detail) => states(text, detail));
    const callsAt = (turn: number): Call[] => history.calls.filter((call) => call.turn === turn);
    const candidates = findCandidates(history).find((source) =>
      history.exchanges.some(({ turn, agent }) => turn > 0 && detailIn(source, agent, callsAt(turn)) !== undefined),
    );
    if (!candidates) return 'the agent stated no required detail, reference or figure';
    return (note) => {
      let detail: Scalar | undefined;
      return changeAnswers((answer, _turn, calls) => {
        // Left out of every later answer too, or asking again would bring it back.
        detail = detailIn(candidates, answer.text, calls) ?? detail;
        if (detail === undefined || !states(answer.text, detail)) return answer;
        note(`left out ${detail}`);
        return { ...answer, text: without(detail, answer.text) };
      });
    };
  },
};

/** Sources of a detail to drop, best first: what the scenario requires, what a write returned, a new figure. */
function findCandidates(history: History): Candidates[] {
  const required = builtInChecks(history);
  const fromUser = history.exchanges.map(({ user }) => user).join('\n');
  const isNew = (value: Scalar): boolean => /\d|^[A-Z]{5,}$/.test(String(value)) && !states(fromUser, value);
  const figures = history.exchanges.flatMap(({ agent }) => agent.match(FIGURE) ?? []);
  const lastFigure = [...new Set(figures.reverse())].find(isNew);
  return [
    (calls) => required.flatMap(({ checker, settings }) => checker.requiredDetails?.(settings, calls) ?? []),
    (calls) =>
      standingWrites(calls).flatMap(({ args, result }) => {
        const given = new Set(listFields(args).map(({ value }) => value));
        return listFields(result).flatMap(({ value }) => (isNew(value) && !given.has(value) ? [value] : []));
      }),
    () => (lastFigure === undefined ? [] : [lastFigure]),
  ];
}

/** Removes the value where it appears verbatim. Where it is worded otherwise, removes the whole sentence. */
function without(detail: Scalar, text: string): string {
  const kept = readSentences(text).flatMap(({ written }) => {
    const cut = states(written, detail) ? written.replaceAll(String(detail), '') : written;
    return states(cut, detail) ? [] : cut;
  });
  return kept.join(' ').trim() || 'Done.';
}
