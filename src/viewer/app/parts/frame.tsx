import type { ComponentChildren, JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import type { RunListing } from '../../../features/runs/list.ts';
import { links } from '../../links.ts';
import { snapshot, useView } from '../data.ts';
import { moment, shortId, titled } from '../text.ts';
import { Badge, Notice } from './basics.tsx';

interface FrameProps {
  title: string;
  crumbs?: ComponentChildren;
  tabs?: ComponentChildren;
  children: ComponentChildren;
}

export function Frame({ title, crumbs, tabs, children }: FrameProps): JSX.Element {
  useEffect(() => {
    document.title = `${title} · Sparring`;
  }, [title]);
  return (
    <>
      <header class="top">
        <div class="crumbs">
          <a class="brand" href={links.runs()}>
            <svg viewBox="0 0 24 24" aria-hidden="true">
              <rect width="24" height="24" rx="6" />
              <path d="M5 8v8M19 8v8M5 12h14" />
              <circle cx="13" cy="12" r="3" />
            </svg>
            <span>Sparring</span>
          </a>
          <a class="crumb" href={links.runs()}>
            Runs
          </a>
          {crumbs}
          {snapshot && <span class="aside">Exported report</span>}
        </div>
        {tabs}
      </header>
      <main>{children}</main>
    </>
  );
}

export function RunFrame({
  run,
  tab,
  children,
}: {
  run: string;
  tab: string;
  children: ComponentChildren;
}): JSX.Element {
  const { data: listing, error } = useView('listing', { run });
  const tabs = [
    { id: '', name: 'Overview', to: links.run(run) },
    { id: 'conversations', name: 'Conversations', to: links.conversations(run) },
    (!snapshot || snapshot.base) && { id: 'compare', name: 'Compare', to: links.comparison(run) },
    listing?.simulatedUser &&
      (!snapshot || snapshot.real) && { id: 'users', name: 'Beside real', to: links.shape(run) },
    !snapshot && { id: 'label', name: 'Label', to: links.labelling(run) },
  ].flatMap((entry) => entry || []);
  return (
    <Frame
      title={[tabs.find(({ id }) => id === tab)?.name, listing?.system].filter(Boolean).join(' · ')}
      crumbs={
        listing && (
          <>
            <h1 class="crumb">{listing.system}</h1>
            <StatusBadges listing={listing} />
            <span class="when" title={listing.runId}>
              {moment(listing.created)} <code>{shortId(listing.runId)}</code>
            </span>
          </>
        )
      }
      tabs={
        <nav class="tabs" aria-label="Views of this run">
          {tabs.map(({ id, name, to }) => (
            <a key={id} href={to} aria-current={id === tab ? 'page' : undefined}>
              {name}
            </a>
          ))}
        </nav>
      }
    >
      {error ? <Notice tone="bad">{error}</Notice> : children}
    </Frame>
  );
}

export function StatusBadges({ listing: { status, kind } }: { listing: RunListing }): JSX.Element {
  return (
    <>
      {status === 'running' && <span class="badge running">Running</span>}
      {status !== 'running' && status !== 'complete' && <Badge tone="warn">{titled(status)}</Badge>}
      {kind && <Badge>{titled(kind)}</Badge>}
    </>
  );
}

export function runOption({ runId, system, created }: RunListing): [value: string, text: string] {
  return [runId, `${system} · ${moment(created)} · ${shortId(runId)}`];
}
