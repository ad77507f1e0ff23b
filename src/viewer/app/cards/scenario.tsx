import type { JSX } from 'preact';
import { describeUser, formatFacts } from '../../../features/labels/index.ts';
import type { ConversationReport } from '../../../features/runs/index.ts';
import { resolveContext } from '../../../record/record.ts';
import { describeLine } from '../../../scenario/script.ts';
import { links } from '../../links.ts';
import { Card, Facts } from '../parts/basics.tsx';

export function ScenarioCard({ runId, scenario, record }: ConversationReport): JSX.Element {
  if (!scenario) return <Card title="Scenario" note="This conversation comes from a log, and has none." />;
  const { persona, goal, knows } = describeUser(scenario, record);
  const tags = scenario.tags.map((tag) => (
    <a key={tag} class="badge plain" href={links.conversations(runId, { tag })}>
      {tag}
    </a>
  ));
  return (
    <Card title="Scenario">
      <Facts
        rows={[
          ['Persona', persona],
          ['Goal', goal],
          ['Only the user knows', knows],
          ['Only the agent knows', formatFacts(resolveContext(scenario, record))],
          [
            'Never delivered',
            record.undelivered?.map(({ turn, line }) => `Turn ${turn}: ${describeLine(line)}`).join('\n'),
          ],
          ['Tags', tags.length > 0 && <span class="tags">{tags}</span>],
        ]}
      />
    </Card>
  );
}
