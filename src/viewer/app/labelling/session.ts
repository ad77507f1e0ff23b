import { type Answer, joinNotes, labelKey, type StoredAnswer } from '../../../features/labels/index.ts';
import { messageOf } from '../../../util/errors.ts';
import type { Progress, Queue } from '../../data/labelling.ts';
import { fetchView, post, Unreachable } from '../data.ts';

const SAVE_NOTE_MS = 400;
const RETRY_NOTE_MS = 2000;

/** A note as it is in its field. */
interface TypedNote {
  text: string;
  isSaved: boolean;
  /** The stored note before the typing began. */
  before?: string;
}

/** An answer that this tab gave, and what it replaced. */
interface Step {
  id: string;
  passed: boolean;
  before: Answer;
}

export function answerWord(passed: boolean | undefined): string | undefined {
  return passed === undefined ? undefined : passed ? 'yes' : 'no';
}

/**
 * One rater's work on one queue, in one tab. An answer shows only once it is saved, and is saved only over the one
 * that this tab last showed. A note is saved as it is typed, and the browser keeps it until then.
 */
export class RatingSession {
  progress?: Progress;
  queue: Queue = { items: [], missing: 0 };
  /** Why the queue could not be opened, or the last answer not saved. */
  problem = '';
  /** The conversation that `problem` is about. */
  failedId?: string;
  noteProblem = '';
  /** The conversation of the latest answer or undo in this tab. */
  lastChangedId?: string;
  isAnswering = false;
  /** The conversation on the screen. */
  shownId?: string;
  /** The latest change from another tab or a sheet that the rater has to be told of. A new object for each. */
  outsideChange?: { id: string; refused?: 'answer' | 'undo'; isOfNote?: boolean };

  readonly #subject: Record<'run' | 'criterion' | 'rater', string>;
  readonly #onChange: () => void;
  readonly #typed = new Map<string, TypedNote>();
  readonly #steps: Step[] = [];
  #lastTask: Promise<unknown> = Promise.resolve();
  #noteTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(subject: Record<'run' | 'criterion' | 'rater', string>, onChange: () => void) {
    this.#subject = { ...subject };
    this.#onChange = onChange;
  }

  get canUndo(): boolean {
    return this.#steps.length > 0;
  }

  /** Its place in the queue, from 1. */
  numberOf(id: string): number {
    return this.queue.items.findIndex((item) => item.id === id) + 1;
  }

  answerOf(id: string): StoredAnswer {
    return this.progress?.answers[id] ?? { version: '' };
  }

  noteOf(id: string): string {
    return this.#typed.get(id)?.text ?? this.answerOf(id).note ?? '';
  }

  /** Takes in what has been stored since: answers from elsewhere, and a sample that has grown. */
  refresh(): Promise<void> {
    return this.#enqueue(async () => {
      try {
        await this.#load();
      } catch (error) {
        // An open queue stays usable, and a save that fails for the same cause says so.
        if (!this.progress) this.problem = messageOf(error);
      }
    });
  }

  async #load(): Promise<void> {
    const latest = await fetchView('progress', this.#subject);
    // A link may say "latest", which a new run would take over.
    this.#subject.run = latest.runId;
    const hasGrown = latest.sampled > this.queue.items.length + this.queue.missing;
    if (hasGrown) this.queue = await fetchView('queue', { run: latest.runId, criterion: latest.criterion });
    if (!this.progress) this.problem = '';
    this.progress = { ...latest, answers: (this.progress ?? latest).answers };
    for (const { id } of this.queue.items) {
      this.#receive(id, latest.answers[id] ?? { version: '' });
      if (hasGrown) this.#restoreDraft(id);
    }
  }

  /** Returns whether it was saved. */
  async answer(id: string, passed: boolean): Promise<boolean> {
    const changeSeen = this.outsideChange;
    this.isAnswering = true;
    this.#onChange();
    const isSaved = await this.#change(id, async () => {
      const before = { passed: this.answerOf(id).passed, note: this.#typed.get(id)?.before };
      const hasChangedSincePress = this.outsideChange !== changeSeen && this.outsideChange?.id === id;
      if (hasChangedSincePress || !(await this.#save(id, passed))) {
        this.outsideChange = { id, refused: 'answer' };
        return false;
      }
      this.lastChangedId = id;
      this.#steps.push({ id, passed, before });
      if (this.#typed.get(id)?.isSaved) this.#typed.delete(id);
      this.outsideChange = undefined;
      return true;
    });
    this.isAnswering = false;
    this.#onChange();
    return isSaved === true;
  }

  /** Brings back the answer that the last one replaced, with its note and any typed since. Returns whose it is. */
  undo(): Promise<string | undefined> {
    return this.#change(undefined, async () => {
      const step = this.#steps.at(-1);
      if (!step) return undefined;
      const { id, passed, before } = step;
      const earlierNote = before.passed === undefined ? undefined : before.note;
      const isUndone = this.answerOf(id).passed === passed && (await this.#save(id, before.passed, earlierNote));
      this.outsideChange = isUndone ? undefined : { id, refused: 'undo' };
      if (isUndone) this.lastChangedId = id;
      this.#steps.pop();
      return id;
    });
  }

  type(id: string, text: string): void {
    // Another tab may hold a note that it could not save.
    const [, draft] = this.#readDraft(id) ?? [];
    const isForeign = draft !== undefined && draft !== this.noteOf(id);
    this.#setTyped(id, isForeign ? (joinNotes(draft, text) ?? '') : text);
    this.#onChange();
  }

  saveNotes(): Promise<void> {
    clearTimeout(this.#noteTimer);
    return this.#enqueue(async () => {
      try {
        for (const [id, { isSaved }] of this.#typed) if (!isSaved) await this.#save(id, this.answerOf(id).passed);
        this.noteProblem = '';
      } catch (error) {
        this.noteProblem = messageOf(error);
        this.#saveNotesIn(RETRY_NOTE_MS);
      }
    });
  }

  #saveNotesIn(ms: number): void {
    clearTimeout(this.#noteTimer);
    this.#noteTimer = setTimeout(() => this.saveNotes(), ms);
  }

  /** False if another answer was stored meanwhile. That one is then taken in. */
  async #save(id: string, passed: boolean | undefined, earlierNote?: string): Promise<boolean> {
    const [typed, text] = [this.#typed.get(id), this.noteOf(id)];
    const input = { id, passed: answerWord(passed), note: joinNotes(earlierNote, text) };
    const { isSaved, answer } = await post('label', {
      ...input,
      rater: this.#subject.rater,
      seen: this.answerOf(id).version,
    });
    if (!isSaved) {
      this.#receive(id, answer);
      return false;
    }
    this.#setAnswer(id, answer);
    if (this.#readDraft(id)?.[1] === text) localStorage.removeItem(this.#draftKey(id));
    if (typed) typed.isSaved = true;
    if (earlierNote && this.#typed.get(id) === typed) this.#typed.delete(id);
    return true;
  }

  /** A note that is not saved yet goes below the one that arrives. */
  #receive(id: string, stored: StoredAnswer): void {
    if (stored.version === this.answerOf(id).version) return;
    const typed = this.#typed.get(id);
    const isOfNote = stored.passed === this.answerOf(id).passed;
    // After a reload, the note that was saved as the page closed may arrive while its draft is shown.
    const isShown = isOfNote && (stored.note ?? '') === this.noteOf(id).trim();
    this.#setAnswer(id, stored);
    this.#typed.delete(id);
    if (typed && !typed.isSaved) this.#setTyped(id, joinNotes(stored.note, typed.text) ?? '');
    if (id === this.shownId && !isShown) this.outsideChange = { id, isOfNote };
  }

  #setAnswer(id: string, answer: StoredAnswer): void {
    if (this.progress) this.progress.answers[id] = answer;
  }

  #setTyped(id: string, text: string): void {
    const { version, note } = this.answerOf(id);
    const { before } = this.#typed.get(id) ?? { before: note };
    this.#typed.set(id, { text, isSaved: false, before });
    this.#saveNotesIn(SAVE_NOTE_MS);
    localStorage.setItem(this.#draftKey(id), JSON.stringify([version, text]));
  }

  #restoreDraft(id: string): void {
    const draft = this.#readDraft(id);
    if (!draft || this.#typed.has(id)) return;
    const [[typedOver, text], { version, note }] = [draft, this.answerOf(id)];
    this.#setTyped(id, typedOver === version ? text : (joinNotes(note, text) ?? ''));
  }

  #readDraft(id: string): [version: string, text: string] | null {
    return JSON.parse(localStorage.getItem(this.#draftKey(id)) ?? 'null');
  }

  #draftKey(id: string): string {
    return `sparring.note ${labelKey({ rater: this.#subject.rater, id })}`;
  }

  /** Gives undefined if it fails. */
  #change<Value>(id: string | undefined, change: () => Promise<Value>): Promise<Value | undefined> {
    return this.#enqueue(async () => {
      try {
        const value = await change();
        this.problem = '';
        return value;
      } catch (error) {
        // This stays after a restart, when it is no longer true that the viewer has stopped.
        this.problem = error instanceof Unreachable ? 'The viewer could not be reached. Try again.' : messageOf(error);
        this.failedId = id;
      }
    });
  }

  /** One request at a time, so that changes are stored in order and an old reply never hides a newer answer. */
  #enqueue<Value>(task: () => Promise<Value>): Promise<Value> {
    const done = this.#lastTask.then(task).finally(this.#onChange);
    this.#lastTask = done;
    return done;
  }
}
