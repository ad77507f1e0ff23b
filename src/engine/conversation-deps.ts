import type { SessionHost } from '../agent/adapter.ts';
import type { Recorder } from '../cassette/recorder.ts';
import type { UsageTracker } from '../cassette/usage-tracker.ts';
import type { ConversationRecord } from '../record/record.ts';
import type { Scenario } from '../scenario/scenario.ts';
import type { HookEnvironment } from '../tools/tool.ts';
import type { HookRunner } from './hook-runner.ts';
import type { MiddlewareStack } from './middleware.ts';
import type { ConversationStatus } from './status.ts';
import type { Transcript } from './transcript.ts';

/** What an attempt gives the conversation that it runs. */
export interface ConversationDeps {
  scenario: Scenario;
  /** The record so far, with what the setup hook added. */
  start: Omit<ConversationRecord, 'events' | 'ending'>;
  /** Pass over the tools' recordings. */
  liveTools: boolean;
  recorder: Recorder;
  usageTracker: UsageTracker;
  middleware: MiddlewareStack;
  status: ConversationStatus;
  transcript: Transcript;
  hooks: HookRunner;
  environment(): HookEnvironment;
  withdraw: SessionHost['withdraw'];
}
