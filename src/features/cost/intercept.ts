import type { Call, Meter, Player } from '../../cassette/recorder.ts';

export type Play = <Reply>(
  call: Call<Reply>,
  live: (meter: Meter) => Promise<Reply>,
) => Promise<{ reply: Reply; replayed: boolean }>;

/** Every call of one conversation passes through its player: the user's, the goal checks, the judges' and the tools'. */
export function intercept(player: Player, wrap: (next: Play) => Play): void {
  player.play = wrap(player.play.bind(player));
}
