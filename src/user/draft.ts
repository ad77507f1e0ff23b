import type { ModelReply } from '../model/model.ts';

/** A message that a model wrote, before it is checked. */
export interface Draft {
  text: string;
  /** It ended with a marker such as [LEAVE], which a project's own prompts may ask for. */
  hasMarker: boolean;
  finish: ModelReply['finish'];
}

const LEAVE_MARKER = /[*_`"'(]*(?:\[\s*leave\s*\]|<\s*leave\s*>|\(LEAVE\)|#{2,}\s*(?:leave|stop)\s*#{2,})[*_`"').!]*/gi;
const OWN_LABEL = /^\W{0,3}(?:customer|user|me)\W{0,3}:\**\s*/i;
const QUOTED = /^["“]([^"“”]*)["”]$/;
const INVISIBLE = /^[\s\p{Cf}]*$/u;

/** Reads the leave marker once, here, so that it never reaches the agent or the record. */
export function toDraft({ text: raw, finish }: Pick<ModelReply, 'text' | 'finish'>): Draft {
  const unmarked = raw.replace(LEAVE_MARKER, '');
  const text = unmarked.trim().replace(OWN_LABEL, '').replace(QUOTED, '$1').trim();
  return { text: INVISIBLE.test(text) ? '' : text, hasMarker: unmarked !== raw, finish };
}
