import { expect, onTestFinished } from 'vitest';
import { readLabels } from '../../src/features/labels/store.ts';
import { shows } from './support.ts';

export const stored = (folder) => [...readLabels(folder).values()].map(({ corrected: _corrected, ...label }) => label);
export const main = (page) => page.locator('main');
export const button = (page, name) => page.getByRole('button', { name: new RegExp(`^${name}\\b`) });
export const noteField = (page) => page.getByRole('textbox', { name: 'Note' });

export async function signIn(page, name) {
  await page.getByLabel('Your name').fill(name);
  await page.keyboard.press('Enter');
}

export async function openAs(page, url, name, expected = 'labelled') {
  await page.goto(url);
  await signIn(page, name);
  await shows(main(page), expected);
  return page;
}

/** Another tab of the same browser, which fails the test if it throws. */
export async function newTab(page) {
  const tab = await page.context().newPage();
  const faults = [];
  tab.on('pageerror', (error) => faults.push(error.message));
  onTestFinished(() => expect(faults).toEqual([]));
  return tab;
}

/** Waits, as a rater who reads does, until the page takes an answer. */
export const takesAnswers = (page) => page.locator('.answer[aria-disabled=false]').first().waitFor();

export async function press(page, key, expected) {
  if (/^[yn]$/.test(key)) await takesAnswers(page);
  await page.keyboard.press(key);
  await shows(main(page), expected);
}

/** Keeps a tab from learning of changes by itself, as in the second between two polls. */
export const stopPolling = (page) => page.route('**/api/stamp', () => {});
