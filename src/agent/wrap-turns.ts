import type { AdapterHost, AgentAdapter, SessionStart } from './adapter.ts';
import type { AnyAnswer } from './answer.ts';

/** What a wrapper does in one conversation. */
export interface TurnWrapper {
  /** What the inner adapter gets in place of the host. */
  host?: AdapterHost;
  /** `message` is empty for a greeting. */
  turn?(message: string, send: () => Promise<AnyAnswer>): Promise<AnyAnswer>;
  /** Called after the inner session has closed, or has failed to open. */
  close?(): unknown;
}

/** Adds behaviour around each turn of an adapter. With `speaksFirst`, opening a session is a turn too. */
export function wrapTurns(
  adapter: AgentAdapter,
  { speaksFirst }: { speaksFirst: boolean },
  wrapper: Pick<AgentAdapter, 'reserve' | 'settle' | 'close'> & {
    open(start: SessionStart, host: AdapterHost): TurnWrapper | Promise<TurnWrapper>;
  },
): AgentAdapter {
  return {
    ...adapter,
    async reserve(scenario, signal) {
      const releaseOwn = await wrapper.reserve?.(scenario, signal);
      try {
        const releaseInner = await adapter.reserve?.(scenario, signal);
        return () => {
          releaseInner?.();
          releaseOwn?.();
        };
      } catch (error) {
        releaseOwn?.();
        throw error;
      }
    },
    async open(start, outerHost) {
      const { host = outerHost, turn = (_, send) => send(), close } = await wrapper.open(start, outerHost);
      let opening: ReturnType<AgentAdapter['open']> | undefined;
      const open = async (): Promise<Awaited<ReturnType<AgentAdapter['open']>>> => {
        opening ??= adapter.open(start, host);
        return opening;
      };
      try {
        const greets = speaksFirst && start.history.length === 0;
        const greeting = greets ? await turn('', async () => (await open()).greeting ?? '') : undefined;
        const session = await open();
        return {
          greeting: session.greeting === undefined ? undefined : (greeting ?? session.greeting),
          send: (message) => turn(message, async () => session.send(message)),
          async close() {
            try {
              await session.close?.();
            } finally {
              await close?.();
            }
          },
        };
      } catch (error) {
        // The failure to open is the one to report.
        await Promise.allSettled([(async () => (await opening)?.close?.())(), (async () => close?.())()]);
        throw error;
      }
    },
    settle: (signal) => Promise.all([adapter.settle?.(signal), wrapper.settle?.(signal)]),
    async close() {
      try {
        await adapter.close?.();
      } finally {
        await wrapper.close?.();
      }
    },
  };
}
