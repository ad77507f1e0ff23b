export interface ParsedReply {
  text: string;
  leaving: boolean;
}

const LEAVE_MARKER = /[*_`"'(]*(?:\[\s*leave\s*\]|<\s*leave\s*>|#{2,}\s*(?:leave|stop)\s*#{2,})[*_`"').!]*/gi;
const BARE_MARKER = /(?<=^|[\s.!?,])[*_`(]*LEAVE[*_`).!]*$/;
const OWN_LABEL = /^\W{0,3}(?:customer|user|me)\W{0,3}:\**\s*/i;
const QUOTED = /^["“]([^"“”]*)["”]$/;

/** Reads the leave marker once, here, so that it never reaches the agent or the record. */
export function parseReply(raw: string): ParsedReply {
  const trimmed = raw.trim();
  const unmarked = trimmed.replace(LEAVE_MARKER, '').trim().replace(BARE_MARKER, '').trim();
  const text = unmarked.replace(OWN_LABEL, '').replace(QUOTED, '$1').trim();
  return { text, leaving: unmarked !== trimmed };
}
