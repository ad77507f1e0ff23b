import { type JSX, render } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { Stamp, useStamp } from './data.ts';
import { raterPageAt } from './labelling/routes.tsx';
import { type Route, useRoute } from './navigation.ts';
import { ComparisonPage } from './pages/comparison.tsx';
import { ConversationPage } from './pages/conversation.tsx';
import { ConversationsPage } from './pages/conversations.tsx';
import { LabellingPage } from './pages/labelling.tsx';
import { OverviewPage } from './pages/overview.tsx';
import { PolicyPage } from './pages/policy.tsx';
import { RealUsersPage } from './pages/real-users.tsx';
import { RunsPage } from './pages/runs.tsx';
import { ScenarioPage } from './pages/scenario.tsx';
import { VersionsPage } from './pages/versions.tsx';
import { Empty } from './parts/basics.tsx';
import { Frame, RunFrame } from './parts/frame.tsx';

function App(): JSX.Element {
  const route = useRoute();
  const { stamp, connection } = useStamp();
  useLayoutEffect(() => scrollTo(0, 0), [route.path.join('/'), route.query.page, route.query.item]);
  return (
    <Stamp.Provider value={stamp}>
      {connection === 'silent' && (
        <p class="banner" role="alert">
          The viewer is not answering. It may be busy with a large run, or suspended in its terminal.
        </p>
      )}
      {connection === 'stopped' && (
        <p class="banner" role="alert">
          The viewer has stopped, so this page no longer updates. Start it again with <code>sparring view</code>.
        </p>
      )}
      {stamp && (raterPageAt(route) ?? pageAt(route))}
    </Stamp.Provider>
  );
}

function pageAt({ path: [, run, tab = '', ...rest], query }: Route): JSX.Element {
  if (!run) return <RunsPage suite={query.suite} />;
  const [name, replicate = '0'] = rest;
  const pages: Record<string, JSX.Element> = {
    '': <OverviewPage run={run} />,
    conversations: name ? (
      <ConversationPage run={run} scenario={name} replicate={replicate} query={query} />
    ) : (
      <ConversationsPage run={run} query={query} />
    ),
    scenarios: <ScenarioPage key={name} run={run} scenario={name ?? ''} />,
    compare: <ComparisonPage run={run} base={query.base} scenario={query.scenario} />,
    versions: <VersionsPage run={run} others={query.with} />,
    policy: <PolicyPage run={run} show={query.show} />,
    users: <RealUsersPage run={run} real={query.real} />,
    label: <LabellingPage run={run} />,
  };
  return Object.hasOwn(pages, tab) ? (
    <RunFrame key={run} run={run} tab={tab === 'scenarios' ? 'conversations' : tab}>
      {pages[tab]}
    </RunFrame>
  ) : (
    <Frame title="Not found">
      <h1 class="visually-hidden">Not found</h1>
      <Empty title="There is no view at this address" />
    </Frame>
  );
}

render(<App />, document.body.appendChild(document.createElement('div')));
