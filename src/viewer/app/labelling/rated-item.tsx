import type { JSX } from 'preact';
import type { RatedLine, RatingItem } from '../../../features/labels/index.ts';
import { shorten } from '../../../redact/cut.ts';
import { Card, Facts } from '../parts/basics.tsx';
import { Bubble } from '../parts/messages.tsx';
import { Ended, Fold } from '../parts/transcript.tsx';

/** A conversation as a rater sees it: the same as a row of a sheet. */
export function RatedItem({ item, title }: { item: RatingItem; title: string }): JSX.Element {
  return (
    <div class="beside rated">
      <section class="card chat events" aria-label="Transcript">
        {item.conversation.map(({ speaker, text, tool }, index) =>
          speaker === 'user' || speaker === 'agent' ? (
            <Bubble key={index} speaker={speaker} text={text} />
          ) : (
            <Action key={index} speaker={speaker} text={text} tool={tool} />
          ),
        )}
        {item.ending && <Ended ending={item.ending} />}
      </section>
      <aside>
        <Card title={title} note={item.scenario}>
          <Facts
            rows={[
              ['Persona', item.persona],
              ['Goal', item.goal],
              ['Only the user knows', item.knows],
              ['Later visits', item.laterVisits.join('\n\n')],
              [
                'Requirements',
                item.requirements.length > 0 && item.requirements.map((text) => <p key={text}>{text}</p>),
              ],
            ]}
          />
        </Card>
      </aside>
    </div>
  );
}

function Action({ speaker, text, tool = '' }: RatedLine): JSX.Element {
  if (speaker === 'visit')
    return (
      <div class="ended">
        <p>{text}</p>
      </div>
    );
  return (
    <Fold name={tool || 'Backend state'} preview={shorten(text.slice(tool.length), 200)} parts={[['In full', text]]} />
  );
}
