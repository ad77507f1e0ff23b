// Holds a conversation through a page's chat widget. Change the address and the three locators.
import { chromium } from 'playwright-core';
import { currentCase, InfrastructureError } from 'sparring';

export async function talk() {
  const { simulatedUser, options, signal } = currentCase();
  const user = simulatedUser();
  // A browser that does not start says nothing of the agent.
  const browser = await chromium.launch({ executablePath: options.browser || undefined }).catch((cause) => {
    throw new InfrastructureError(cause.message);
  });
  signal.addEventListener('abort', () => browser.close());
  try {
    const page = await browser.newPage();
    // Sparring's own limit, timeout_seconds, decides when an answer is late.
    page.setDefaultTimeout(0);
    await page.goto(new URL(options.page, import.meta.url).href);
    const input = page.getByRole('textbox', { name: 'Message' });
    const answers = page.locator('.answer');
    const idle = page.locator('[role=log][aria-busy=false]');

    let message = await user.opening(await answers.first().innerText());
    while (message !== null) {
      const before = await answers.count();
      await input.fill(message);
      await input.press('Enter');
      // An answer may come in pieces, and in several bubbles.
      await answers.nth(before).waitFor();
      await idle.waitFor();
      message = await user.reply((await answers.allInnerTexts()).slice(before));
    }
  } finally {
    await browser.close();
  }
}
