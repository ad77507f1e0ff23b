import { currentCase } from 'sparring';
import { GREETING, openTicket } from './assistant.ts';

/** The desk's own loop. Sparring calls it once per conversation, and sees only what passes through `user`. */
export async function talk(): Promise<void> {
  const user = currentCase().simulatedUser();
  const answer = openTicket();
  let message = await user.opening(GREETING);
  while (message !== null) {
    const { text, handOff } = answer(message);
    if (handOff) {
      await user.end(text);
      return;
    }
    message = await user.reply(text);
  }
}
