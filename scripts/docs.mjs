// `npm run docs`: writes the reference pages that come from the commands' help and the files' schemas.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkersPage } from './reference/checkers.mjs';
import { commandsPage } from './reference/commands.mjs';
import { settingsPages } from './reference/settings.mjs';

const folder = process.argv[2] ?? 'docs/reference';
const pages = { 'commands.md': await commandsPage(), 'checkers.md': await checkersPage(), ...(await settingsPages()) };
for (const [name, text] of Object.entries(pages)) writeFileSync(join(folder, name), text);
