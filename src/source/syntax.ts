import type { ParserPlugin } from '@babel/parser';
import { scriptParser } from '../config/libraries.ts';
import { digestText } from '../util/digest.ts';

/** What a module does, apart from its comments, formatting and types. */
export interface ModuleSyntax {
  digest: string;
  /** The specifiers of what it imports when it runs. In a computed one, `*` stands for each computed part. */
  imports: string[];
}

// biome-ignore lint/suspicious/noExplicitAny: one walk serves all of the parser's some hundred node types.
type SyntaxNode = Record<string, any>;

const LAYOUT_KEYS = ['start', 'end', 'loc', 'range', 'extra', 'shorthand', 'importKind', 'exportKind'];
const TYPE_KEYS = ['typeAnnotation', 'returnType', 'typeParameters', 'typeArguments', 'superTypeParameters'];
const IGNORED_KEYS = new Set([...LAYOUT_KEYS, ...TYPE_KEYS, 'implements', 'accessibility', 'readonly', 'definite']);
const TYPE_WRAPPER = /^TS(?:As|Satisfies|NonNull|Instantiation)Expression$|^TSTypeAssertion$/;
const NO_EFFECT = /^TS(?:Interface|TypeAlias)Declaration$|^TSDeclare|^TSIndexSignature$|^EmptyStatement$/;

/** Code that cannot be parsed cannot be loaded either, so its text stands for it. */
export function parseModule(text: string, extension: string): ModuleSyntax {
  const isTypeScript = /^\.[cm]?tsx?$/.test(extension);
  const imports = new Set<string>();
  const names = new Set<string>();

  function normalise(key: string, value: SyntaxNode | null): unknown {
    if (key === 'value' && typeof value !== 'object') return typeof value === 'number' ? String(value) : value;
    // Empty fields are left out, so that a parser that learns a new one gives the same digest.
    if (IGNORED_KEYS.has(key) || !value || value.length === 0) return undefined;
    if (Array.isArray(value)) return value.filter((item) => !item || hasEffect(item));
    if (!value.type) return value;
    if (TYPE_WRAPPER.test(value.type)) return normalise(key, value.expression);
    if (value.type === 'Identifier' || value.type === 'JSXIdentifier') {
      names.add(value.name);
      return { name: value.name };
    }
    if (value.type === 'JSXText') return value.value.replace(/\s*\n\s*/g, ' ');
    const specifier = findSpecifier(value);
    if (specifier) imports.add(specifier);
    return value.key && !value.computed
      ? { ...value, key: String(value.key.name ?? value.key.value ?? value.key.id?.name) }
      : value;
  }

  try {
    const { body, directives } = parseProgram(text, extension, isTypeScript);
    const isImport = ({ type }: SyntaxNode): boolean => type === 'ImportDeclaration';
    const code = JSON.stringify([directives, body.filter((node: SyntaxNode) => !isImport(node))], normalise);
    // TypeScript drops an import whose names are only used as types, and never loads that module.
    const loaded = body.filter(isImport).flatMap((node: SyntaxNode) => {
      const specifiers = node.specifiers.filter(({ local }: SyntaxNode) => !isTypeScript || names.has(local.name));
      return specifiers.length > 0 || node.specifiers.length === 0 ? { ...node, specifiers } : [];
    });
    return { digest: digestText(JSON.stringify([loaded], normalise) + code), imports: [...imports] };
  } catch {
    return { digest: digestText(text), imports: [...imports] };
  }
}

function parseProgram(text: string, extension: string, isTypeScript: boolean): SyntaxNode {
  const plugins: ParserPlugin[] = ['decorators-legacy', 'deprecatedImportAssert'];
  if (isTypeScript) plugins.push('typescript');
  if (!isTypeScript || extension === '.tsx') plugins.push('jsx');
  return scriptParser().parse(text, {
    sourceType: 'unambiguous',
    plugins,
    attachComment: false,
    errorRecovery: true,
    createImportExpressions: true,
    allowAwaitOutsideFunction: true,
  }).program;
}

function hasEffect(node: SyntaxNode): boolean {
  const isTypeOnly = node.importKind === 'type' || node.exportKind === 'type' || node.declare;
  return !isTypeOnly && !NO_EFFECT.test(node.type);
}

function findSpecifier(node: SyntaxNode): string | undefined {
  if (node.source) return toPattern(node.source);
  if (node.type === 'TSExternalModuleReference') return toPattern(node.expression);
  const [first] = node.arguments ?? [];
  if (first && node.type === 'CallExpression' && node.callee.name === 'require') return toPattern(first);
  // As in `new Worker(new URL('./worker.js', import.meta.url))`.
  const isModuleUrl = node.type === 'NewExpression' && node.callee.name === 'URL' && /\.[cm]?[jt]s$/.test(first?.value);
  return isModuleUrl && node.arguments[1]?.object?.type === 'MetaProperty'
    ? first.value.replace(/^(?!\.)/, './')
    : undefined;
}

function toPattern(node: SyntaxNode): string {
  if (node.type === 'StringLiteral') return node.value;
  if (node.type === 'TemplateLiteral') return node.quasis.map(({ value }: SyntaxNode) => value.cooked).join('*');
  return node.operator === '+' ? toPattern(node.left) + toPattern(node.right) : '*';
}
