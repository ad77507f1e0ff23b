import type { JSX } from 'preact';
import { assignBlame, type Blame } from '../../../features/metrics/index.ts';
import type { ConversationReport } from '../../../features/runs/index.ts';

const PARTIES: Record<Blame['party'], string> = {
  agent: "The agent's fault.",
  simulated_user: "The simulated user's fault.",
  infrastructure: "The setup's fault.",
  unknown: 'Neither side is shown to be at fault.',
};

export function WhoseFault({ record, result }: ConversationReport): JSX.Element | null {
  const blame = assignBlame(record, result);
  if (!blame) return null;
  return (
    <p class="note blame">
      <b class="strong">{PARTIES[blame.party]}</b> {blame.explanation}
    </p>
  );
}
