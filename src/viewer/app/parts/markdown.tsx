// Builds elements from the lexer's tokens. No text is ever parsed as HTML, and nothing is loaded.
import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked';
import type { ComponentChildren, JSX } from 'preact';
import { Highlighted } from './highlighted.tsx';

/** A longer text would hold up the page. */
const MAX_CHARACTERS = 200_000;
const MAX_DEPTH = 24;
const SAFE_LINK = /^(https?:\/\/|mailto:)/i;
const UNSTYLED = new Set(['paragraph', 'text', 'br', 'space', 'html']);
/** The lexer resolves numeric references, and leaves named ones to an HTML parser. Rarer ones stay as written. */
const ENTITIES: Partial<Record<string, string>> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", nbsp: '\u00a0' };

/** Undefined when the text is best shown as it is: it has no Markdown, or is too large or too deeply nested. */
export function readMarkdown(text: string): Token[] | undefined {
  if (text.length > MAX_CHARACTERS) return undefined;
  try {
    const tokens = lex(text).flatMap(endListAtUnindentedLine);
    return tokens.some(isStyled) ? tokens : undefined;
  } catch (error) {
    // The lexer is recursive, and Firefox has its own name for a full stack.
    if (error instanceof Error && ['RangeError', 'InternalError'].includes(error.name)) return undefined;
    throw error;
  }
}

function lex(text: string): Token[] {
  return Lexer.lex(text, { gfm: true, breaks: true });
}

/** Markdown would take the question that follows a list of options for a part of the last option. */
function endListAtUnindentedLine(token: Token): Token[] {
  const last = token.type === 'list' ? (token as Tokens.List).items.at(-1)?.raw : undefined;
  const at = last?.search(/\n\S/) ?? -1;
  if (!last || at < 0) return [token];
  const end = token.raw.lastIndexOf(last) + at;
  return [...lex(token.raw.slice(0, end)), ...lex(token.raw.slice(end + 1))];
}

function isStyled(token: Token): boolean {
  if (isLoneTilde(token)) return false;
  return !UNSTYLED.has(token.type) || ('tokens' in token && !!token.tokens?.some(isStyled));
}

/** Chats use it for ranges, as in "5~10 or 20~30". */
function isLoneTilde({ type, raw }: Token): boolean {
  return type === 'del' && !raw.startsWith('~~');
}

/** Where drawing it as Markdown would drop a sign or a cell: "2*3*4", "> 100 EUR", or a row longer than its header. */
function wouldLoseText(token: Token, before: Token | undefined): boolean {
  if (token.type === 'em' || token.type === 'strong') return /[\da-z]$/i.test(before?.raw ?? '');
  if (token.type === 'blockquote') return /^>=? ?\p{Sc}?\d.*$/u.test(token.raw.trim());
  if (token.type !== 'table') return isLoneTilde(token);
  const countCells = (row: string): number =>
    row
      .trim()
      .replace(/^\||\|$/g, '')
      .split(/(?<!\\)\|/).length;
  return token.raw.split('\n').some((row) => countCells(row) > token.header.length);
}

export function Markdown({ tokens }: { tokens: Token[] }): JSX.Element {
  return <>{renderAll(tokens, 0)}</>;
}

function renderAll(tokens: Token[], depth: number): ComponentChildren[] {
  return tokens.map((token, index) => {
    if (depth <= MAX_DEPTH && !wouldLoseText(token, tokens[index - 1])) return render(token as MarkedToken, depth + 1);
    return ['table', 'blockquote'].includes(token.type) ? (
      <p key={index}>{literal(token.raw.trim())}</p>
    ) : (
      literal(token.raw)
    );
  });
}

function literal(text: string): JSX.Element {
  return <Highlighted text={text} />;
}

function render(token: MarkedToken, depth: number): ComponentChildren {
  const inner = 'tokens' in token && token.tokens ? renderAll(token.tokens, depth) : undefined;
  switch (token.type) {
    case 'space':
      return null;
    case 'paragraph':
      return <p>{inner}</p>;
    // A reply's headings are no part of the page's outline.
    case 'heading':
      return <p class={`title level-${token.depth}`}>{inner}</p>;
    case 'blockquote':
      return <blockquote dir="auto">{inner}</blockquote>;
    case 'list':
      return token.ordered ? (
        <ol dir="auto">{renderAll(token.items, depth)}</ol>
      ) : (
        <ul dir="auto" data-bullet={token.raw.trimStart()[0]}>
          {renderAll(token.items, depth)}
        </ul>
      );
    // An item keeps the number that it was written with, since a user may answer with that number.
    case 'list_item':
      return <li value={/^\s*(\d+)[.)]/.exec(token.raw)?.[1]}>{inner}</li>;
    case 'checkbox':
      return token.checked ? '☑ ' : '☐ ';
    case 'table':
      return renderTable(token, depth);
    case 'code':
      return (
        <pre dir="ltr" tabindex={0}>
          <code>{literal(token.text)}</code>
        </pre>
      );
    case 'codespan':
      return <code>{literal(token.text)}</code>;
    case 'strong':
      return <strong>{inner}</strong>;
    case 'em':
      return <em>{inner}</em>;
    case 'del':
      return <del>{inner}</del>;
    case 'br':
      return <br />;
    case 'hr':
      return <hr />;
    case 'link':
      if (!SAFE_LINK.test(token.href)) return literal(token.raw);
      return (
        <a
          href={token.autolink ? token.href : unescaped(token.href)}
          title={token.href}
          target="_blank"
          rel="noreferrer"
        >
          {inner}
        </a>
      );
    case 'image':
      return <span class="image">Image: {literal(`${token.text} (${token.href})`)}</span>;
    case 'text':
      return inner ?? literal(unescaped(token.text));
    case 'escape':
      return literal(token.text);
    case 'def':
      return <p class="muted">{literal(token.raw.trim())}</p>;
    case 'html':
      return token.block ? <p>{literal(token.raw.trimEnd())}</p> : literal(token.raw);
  }
}

function renderTable({ header, rows }: Tokens.Table, depth: number): JSX.Element {
  const row = (Cell: 'th' | 'td', cells: Tokens.TableCell[]): JSX.Element => (
    <tr>
      {cells.map(({ align, tokens }, index) => (
        <Cell key={index} class={align ? `align-${align}` : undefined}>
          {renderAll(tokens, depth)}
        </Cell>
      ))}
    </tr>
  );
  return (
    <div class="grid" dir="auto" tabindex={0}>
      <table>
        <thead>{row('th', header)}</thead>
        <tbody>{rows.map((cells) => row('td', cells))}</tbody>
      </table>
    </div>
  );
}

function unescaped(text: string): string {
  return text.replace(/&(amp|lt|gt|quot|apos|nbsp);/g, (written, name: string) => ENTITIES[name] ?? written);
}
