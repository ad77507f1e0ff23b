import type { Fields } from '../../wire/fields.ts';
import { CallWatcher } from './call-watcher.ts';

export type SdkToolEvent = Fields & { toolCall: Fields };

export const listener = {
  onToolCallStart({ toolCall: { toolCallId: id, toolName: name, input } }: SdkToolEvent): void {
    CallWatcher.current()?.start({ id, name, input });
  },
  onToolCallFinish({ toolCall, output: result, error }: SdkToolEvent): void {
    CallWatcher.current()?.end(toolCall.toolCallId, { result, error });
  },
};

/** As `registerTelemetryIntegration` does, for every copy of the SDK. It is told of calls even with telemetry off. */
export function watch(): void {
  const shared = globalThis as { AI_SDK_TELEMETRY_INTEGRATIONS?: object[] };
  shared.AI_SDK_TELEMETRY_INTEGRATIONS ??= [];
  if (!shared.AI_SDK_TELEMETRY_INTEGRATIONS.includes(listener)) shared.AI_SDK_TELEMETRY_INTEGRATIONS.push(listener);
}
