export const code = (text) => `\`${text}\``;

export const link = (text, heading) =>
  `[${text}](#${heading
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-')})`;

/** Descriptions are written for terminals and editors, where `*` and `<` mean nothing. */
export const plain = (text) => text.replace(/`[^`]*`|[*<]/g, (found) => (found.length > 1 ? found : `\\${found}`));

export function table(header, rows) {
  const line = (cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [line(header), `|${'---|'.repeat(header.length)}`, ...rows.map(line)].join('\n');
}

export function page(title, parts) {
  const notice = '<!-- Written by `npm run docs`. Edit the descriptions in src/ or scripts/reference/ instead. -->';
  return `${[`# ${title}`, notice, ...parts].filter(Boolean).join('\n\n')}\n`;
}
