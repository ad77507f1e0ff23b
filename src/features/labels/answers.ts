// One rater's answers, changed one at a time.

import { withoutSecrets } from '../../redact/secrets.ts';
import { digest } from '../../util/digest.ts';
import { InputError } from '../../util/errors.ts';
import { changeLabels } from './change-labels.ts';
import { joinNotes } from './join-notes.ts';
import { sampledItem } from './samples.ts';
import { type Labels, labelKey, markCorrection, type Notes, readLabels, readNotes } from './store.ts';

/** What a rater has entered for a conversation: a label, a note, both or neither. */
export interface Answer {
  passed?: boolean;
  note?: string;
}

export interface StoredAnswer extends Answer {
  /** Differs between any two answers. It is empty when nothing is entered. */
  version: string;
}

/** Reads the files once, and gives this rater's answer for any id. */
export function readAnswersOf(root: string, rater: string): (id: string) => StoredAnswer {
  const [labels, notes] = [readLabels(root), readNotes(root)];
  return (id) => answerAt(labelKey({ rater, id }), labels, notes);
}

function answerAt(key: string, labels: Labels, notes: Notes): StoredAnswer {
  const { passed, note: own } = labels.get(key) ?? {};
  const note = joinNotes(own, notes.get(key)?.note);
  return { passed, note, version: passed === undefined && !note ? '' : digest({ passed, note }) };
}

/**
 * Replaces the rater's answer. Without `passed` it takes the label back. `seen` is the version that the rater has
 * in front of them: if another is stored, nothing is saved. Gives the answer that is stored afterwards.
 */
export function setLabel(
  root: string,
  given: Answer & { rater: string; id: string },
  seen?: string,
): { isSaved: boolean; answer: StoredAnswer } {
  const { id, passed } = given;
  const [rater, note] = [given.rater.trim(), joinNotes(given.note && withoutSecrets(given.note))];
  if (!rater) throw new InputError("A label needs the rater's name.");
  sampledItem(root, id);
  const key = labelKey({ rater, id });
  return changeLabels(root, (labels, notes) => {
    const stored = answerAt(key, labels, notes);
    if (seen !== undefined && seen !== stored.version) return { isSaved: false, answer: stored };
    const earlier = labels.get(key);
    labels.delete(key);
    notes.delete(key);
    if (passed !== undefined) labels.set(key, markCorrection({ rater, id, passed, note }, earlier));
    else if (note) notes.set(key, { rater, id, note });
    return { isSaved: true, answer: answerAt(key, labels, notes) };
  });
}
