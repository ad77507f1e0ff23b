import type { CassetteCall, Recorder, WithUsage } from '../../cassette/recorder.ts';

export type Play = <Reply>(
  call: CassetteCall<Reply>,
  live: (withUsage: WithUsage) => Promise<Reply>,
) => Promise<{ reply: Reply; replayed: boolean }>;

/** Every call of one conversation passes through its player: the user's, the goal checks, the judges' and the tools'. */
export function intercept(recorder: Recorder, wrap: (next: Play) => Play): void {
  recorder.call = wrap(recorder.call.bind(recorder));
}
