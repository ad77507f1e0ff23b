import { memo } from './memo.ts';

const PLACEHOLDER = /\{([\p{L}\p{N}_][\p{L}\p{N}_.-]*)\}/gu;

/** Text at the even indexes, and the names of placeholders at the odd ones. */
type Pieces = string[];

/** A project has few prompts, and fills them for every call. */
const paragraphsByTemplate = new Map<string, Pieces[]>();

/** Replaces each `{name}` in one pass, so that braces in a value stay text. One without a value stays as written. */
export function fillKnown(template: string, lookUp: (name: string) => string | undefined): string {
  return template.replace(PLACEHOLDER, (written, name: string) => lookUp(name) ?? written);
}

export function placeholdersIn(template: string): string[] {
  return template.split(PLACEHOLDER).filter((_, index) => index % 2 === 1);
}

/** Like `fillKnown`, but undefined when a value is missing or empty. */
export function fill(template: string, lookUp: (name: string) => string | undefined): string | undefined {
  return fillPieces(template.split(PLACEHOLDER), lookUp);
}

/** Leaves out every paragraph that has a placeholder with nothing to put in it. */
export function fillParagraphs(template: string, values: Record<string, string | undefined>): string {
  const paragraphs = memo(paragraphsByTemplate, template, () => {
    const texts = template.includes('\n') ? template.trim().split(/\n{2,}/) : [template];
    return texts.map((text) => text.split(PLACEHOLDER));
  });
  const lookUp = (name: string): string | undefined => values[name];
  let text: string | undefined;
  for (const pieces of paragraphs) {
    const filled = fillPieces(pieces, lookUp);
    if (filled !== undefined) text = text === undefined ? filled : `${text}\n\n${filled}`;
  }
  return text ?? '';
}

function fillPieces(pieces: Pieces, lookUp: (name: string) => string | undefined): string | undefined {
  let text = pieces[0] ?? '';
  for (let index = 1; index < pieces.length; index += 2) {
    const value = lookUp(pieces[index] ?? '');
    if (!value) return undefined;
    text += value + pieces[index + 1];
  }
  return text;
}
