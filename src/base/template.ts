const PLACEHOLDER = /\{([\p{L}\p{N}_][\p{L}\p{N}_.-]*)\}/gu;

export function placeholdersIn(template: string): string[] {
  return Array.from(template.matchAll(PLACEHOLDER), ([, name = '']) => name);
}

/** Fills each `{name}` in one pass, so that braces in a value stay text. Undefined when a value is missing. */
export function fill(template: string, lookUp: (name: string) => string | undefined): string | undefined {
  let complete = true;
  const text = template.replace(PLACEHOLDER, (_, name: string) => {
    const value = lookUp(name);
    complete &&= Boolean(value);
    return value ?? '';
  });
  return complete ? text : undefined;
}

/** Leaves out every paragraph that has a placeholder with nothing to put in it. */
export function fillParagraphs(template: string, values: Record<string, string | undefined>): string {
  const lookUp = (name: string): string | undefined => values[name];
  if (!template.includes('\n')) return fill(template, lookUp) ?? '';
  const filled = template
    .trim()
    .split(/\n{2,}/)
    .map((paragraph) => fill(paragraph, lookUp));
  return filled.filter((paragraph) => paragraph !== undefined).join('\n\n');
}
