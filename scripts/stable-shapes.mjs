import { parse } from '@babel/parser';

/**
 * Starts each `{ ...a }` with `...null`, which adds nothing. Node 20 clones the first operand of a spread, and gives the
 * clone a new hidden class each time that a property is added to it. That is ten times as slow as copying, and makes
 * every function that reads such objects slow too.
 */
export function withStableShapes(code) {
  const starts = [];
  const visit = (node) => {
    if (node.type === 'ObjectExpression' && node.properties[0]?.type === 'SpreadElement') starts.push(node.start + 1);
    for (const key in node) {
      const child = node[key];
      if (Array.isArray(child)) for (const item of child) item?.type && visit(item);
      else if (child?.type) visit(child);
    }
  };
  visit(parse(code, { sourceType: 'module', attachComment: false }).program);
  starts.sort((a, b) => a - b);
  return [0, ...starts].map((start, index) => code.slice(start, starts[index])).join(' ...null,');
}
