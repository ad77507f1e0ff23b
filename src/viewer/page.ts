import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { stringifySafely } from '../redact/secrets.ts';
import { builtFile } from './built-file.ts';
import type { Snapshot } from './data/views.ts';

const ICON = encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><rect width="24" height="24" rx="6" fill="#3451d1"/><path d="M5 8v8M19 8v8M5 12h14" stroke="#fff" stroke-width="1.8"/><circle cx="13" cy="12" r="3" fill="#fff"/></svg>',
);

/**
 * The whole app as one document. With a snapshot it needs no server, and is allowed no connection.
 * With `raterStart`, a link, every address but a rater's leads there.
 */
export function renderPage(snapshot?: Snapshot, raterStart?: string): string {
  const [script, style] = [readAsset('app.js'), readAsset('style.css')];
  const policy = [
    "default-src 'none'",
    `script-src ${hashSource(script)}`,
    `style-src ${hashSource(style)}`,
    `connect-src ${snapshot ? "'none'" : "'self'"}`,
    'img-src data:',
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ];
  // Escaping "<" keeps text from a conversation from closing the script element.
  const data = snapshot && stringifySafely(snapshot).replaceAll('<', '\\u003c');
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
<meta name="viewport" content="width=device-width, initial-scale=1">
${raterStart ? `<meta name="rater-start" content="${raterStart}">\n` : ''}<title>Sparring</title>
<link rel="icon" href="data:image/svg+xml,${ICON}">
<style>${style}</style>
</head>
<body>
<noscript>Sparring's viewer needs JavaScript. If this is a CI artifact, download it and open the file.</noscript>
${data ? `<script type="application/json" id="snapshot">${data}</script>` : ''}
<script type="module">${script}</script>
</body>
</html>
`;
}

function readAsset(name: string): string {
  return readFileSync(builtFile(`viewer/${name}`), 'utf8');
}

function hashSource(text: string): string {
  return `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
}
