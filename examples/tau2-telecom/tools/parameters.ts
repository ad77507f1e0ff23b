/** The JSON Schema of a tool whose arguments are all required. A list gives the values that one may have. */
export function takes(kinds: Record<string, 'string' | 'number' | string[]>) {
  const entries = Object.entries(kinds).map(([name, kind]) => [
    name,
    Array.isArray(kind) ? { type: 'string', enum: kind } : { type: kind },
  ]);
  return { type: 'object', properties: Object.fromEntries(entries), required: Object.keys(kinds) };
}
