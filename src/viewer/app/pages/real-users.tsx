import type { JSX } from 'preact';
import {
  type ConversationStats,
  describeSeparation,
  endingShare,
  endingsInEither,
  type LengthSpread,
  listRealTrafficCaveats,
  NOT_RECORDED,
  type RealTrafficComparison,
} from '../../../features/simulated-users/index.ts';
import { counted } from '../../../util/text.ts';
import { links } from '../../links.ts';
import { snapshot } from '../data.ts';
import { go } from '../navigation.ts';
import { Card, Empty, Notices, Select, View } from '../parts/basics.tsx';
import { runOption } from '../parts/frame.tsx';
import { Dumbbells, Histograms, type Paired } from '../plots/paired.tsx';
import { titleCase } from '../text.ts';

const SPREADS: [title: string, unit: string, pick: (stats: ConversationStats) => LengthSpread][] = [
  ["Length of the user's messages", 'Words', ({ messages }) => messages.words],
  ['Length after the opening', 'Words', ({ messages }) => messages.wordsAfterOpening],
  ['Messages in a conversation', 'Messages from the user', ({ messagesPerConversation }) => messagesPerConversation],
  ["Length of the agent's answers", 'Words', ({ answerWords }) => answerWords],
];

export function RealUsersPage({ run, real: chosen }: { run: string; real?: string }): JSX.Element {
  return (
    <View name="runs" input={{}}>
      {({ runs }) => {
        const logs = runs.filter(({ runId, simulatedUser }) => runId !== run && !simulatedUser);
        const real = chosen ?? snapshot?.real ?? logs[0]?.runId;
        if (!real) {
          return (
            <Empty title="No real conversations to compare with">
              Bring in your logs with <code>sparring runs import</code>.
            </Empty>
          );
        }
        // Reading every conversation of both runs is too much to repeat each second, so it waits for one to start or end.
        const states = runs.map(({ runId, status, planned, scored }) =>
          run === 'latest' || runId.startsWith(run) || runId.startsWith(real)
            ? status === 'running'
              ? status
              : [runId, planned, scored]
            : [],
        );
        const picker = !snapshot && (
          <Select
            label="Real run"
            value={real}
            options={logs.map((listing) => runOption(listing))}
            onChange={(next) => go(links.realUsers(run, next))}
          />
        );
        return (
          <>
            <div class="filters">
              {picker && <span class="note">Beside</span>}
              {picker}
              <span class="note">These figures are descriptive, not a test: the tasks and agents may differ.</span>
            </div>
            <View key={real + states.flat()} name="realUsers" input={{ run, real }} once>
              {(comparison) => <Plots {...comparison} />}
            </View>
          </>
        );
      }}
    </View>
  );
}

function Plots({ simulated, real, separation }: RealTrafficComparison): JSX.Element {
  const both = <Value,>(pick: (stats: ConversationStats) => Value): Paired<Value> => ({
    simulated: pick(simulated),
    real: pick(real),
  });
  const size = ({ conversations, messages, leftOut }: ConversationStats): string =>
    `${counted(conversations, 'conversation')}, ${counted(messages.count, 'unscripted message')}${leftOut ? `; ${leftOut} broken off and left out` : ''}`;
  const endings = endingsInEither({ simulated, real }).map((ending): [string, Paired<number | null>] => [
    titleCase(ending),
    both((stats) => endingShare(stats, ending)),
  ]);
  return (
    <>
      <Notices texts={listRealTrafficCaveats({ simulated, real })} />
      <ul class="legend large note">
        <li class="simulated">
          <b>Simulated</b> {size(simulated)}
        </li>
        <li class="real">
          <b>Real</b> {size(real)}
        </li>
      </ul>
      <p class="note">{describeSeparation(separation)}</p>
      <div class="pair">
        {SPREADS.map(([title, unit, pick]) => {
          const medians = both((stats) => pick(stats).median ?? 'none');
          const note = (
            <>
              Median <b class="tinted simulated">{medians.simulated}</b> simulated,{' '}
              <b class="tinted real">{medians.real}</b> real
            </>
          );
          return (
            <Card key={title} title={title} note={note}>
              <Histograms label={title} unit={unit} bins={both((stats) => pick(stats).histogram)} />
            </Card>
          );
        })}
        <Card title="How the user writes" note="Shares of the unscripted messages">
          <Dumbbells
            label="How the user writes"
            rows={[
              ['Very short', both(({ messages }) => messages.veryShort)],
              ['Questions', both(({ messages }) => messages.questions)],
              ['Please, thanks or sorry', both(({ messages }) => messages.polite)],
              ['Distinct words', both(({ messages }) => messages.variety)],
            ]}
          />
        </Card>
        <Card title="What the user does" note="Shares of the unscripted messages, or of the user's words">
          <Dumbbells
            label="What the user does"
            rows={[
              ['Pushes back', both(({ behaviour }) => behaviour.pushback)],
              ['Is unsure', both(({ behaviour }) => behaviour.uncertainty)],
              ['Words in two messages', both(({ behaviour }) => behaviour.frontLoading)],
              ['Complains of an error', both(({ behaviour }) => behaviour.afterErrors.complains)],
              ['Tries another way', both(({ behaviour }) => behaviour.afterErrors.triesAnotherWay)],
            ]}
          />
        </Card>
        <Card title="How conversations end" note="Shares of the conversations">
          <Dumbbells
            label="How conversations end"
            absent={NOT_RECORDED}
            rows={[...endings, ['Truncated', both(({ truncated }) => truncated)]]}
          />
        </Card>
      </div>
    </>
  );
}
