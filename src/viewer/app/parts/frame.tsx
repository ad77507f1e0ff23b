import type { ComponentChildren, JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import { listingText, type RunListing } from '../../../features/runs/index.ts';
import type { Bases } from '../../data/bases.ts';
import { links } from '../../links.ts';
import { snapshot, useView } from '../data.ts';
import { shortId, timeText, titleCase } from '../text.ts';
import type { Parent } from './basics.tsx';
import { Badge, Notice } from './basics.tsx';

export const ICON = document.querySelector<HTMLLinkElement>('link[rel=icon]')?.href;

interface FrameProps extends Parent {
  title: string;
  crumbs?: ComponentChildren;
  tabs?: ComponentChildren;
}

export function Frame({ title, crumbs, tabs, children }: FrameProps): JSX.Element {
  useEffect(() => {
    document.title = `${title} · Sparring`;
  }, [title]);
  return (
    <>
      <header class="top">
        <div class="crumbs">
          <a class="brand" href={links.runs()} aria-label="Sparring">
            <img src={ICON} alt="" />
            <span>Sparring</span>
          </a>
          <a class="crumb" href={links.runs()}>
            Runs
          </a>
          {crumbs}
          {snapshot && <span class="note aside tight">Exported report</span>}
        </div>
        {tabs}
      </header>
      <main>{children}</main>
    </>
  );
}

export function RunFrame({ run, tab, children }: Parent & { run: string; tab: string }): JSX.Element {
  const { data: listing, error } = useView('listing', { run });
  const { data: project } = useView('project', {});
  // On a phone the last tabs are out of view.
  useEffect(() => {
    const current = document.querySelector<HTMLElement>('.tabs [aria-current]');
    current?.parentElement?.scrollTo({ left: current.offsetLeft + current.offsetWidth / 2 - innerWidth / 2 });
  }, [tab, listing?.runId, project?.hasPolicy]);
  const tabs = [
    { id: '', name: 'Overview', to: links.run(run) },
    { id: 'conversations', name: 'Conversations', to: links.conversations(run) },
    (!snapshot || snapshot.base) && { id: 'compare', name: 'Compare', to: links.comparison(run) },
    !snapshot && { id: 'versions', name: 'Versions', to: links.versions(run) },
    project?.hasPolicy && { id: 'policy', name: 'Policy', to: links.policy(run) },
    listing?.simulatedUser &&
      (!snapshot || snapshot.real) && { id: 'users', name: 'Beside real', to: links.realUsers(run) },
    !snapshot && { id: 'label', name: 'Label', to: links.labelling(run) },
  ].flatMap((entry) => entry || []);
  return (
    <Frame
      title={[tabs.find(({ id }) => id === tab)?.name, listing?.system].filter(Boolean).join(' · ')}
      crumbs={
        listing && (
          <>
            <h1 class="crumb">{listing.system}</h1>
            <RunBadges {...listing} />
            <span class="note when tight" title={listing.runId}>
              {timeText(listing.created)} <code>{shortId(listing.runId)}</code>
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
      {error && <h1 class="visually-hidden">This run cannot be shown</h1>}
      {error ? <Notice tone="bad">{error}</Notice> : children}
    </Frame>
  );
}

export function RunBadges({ status, kind }: RunListing): JSX.Element {
  return (
    <>
      {status !== 'complete' && (
        <span class={`badge ${status === 'running' ? 'running' : 'warn'}`}>{titleCase(status)}</span>
      )}
      {kind && <Badge>{titleCase(kind)}</Badge>}
    </>
  );
}

export function runOption(run: RunListing, problem?: string): [value: string, text: string] {
  const { runId, system, simulatedUser = 'real users', status, created } = run;
  const facts = [system, simulatedUser, listingText(run), status.replace('_', ' '), timeText(created), shortId(runId)];
  return [runId, `${facts.join(' · ')}${problem ? ` (${problem})` : ''}`];
}

/** The baselines, then the runs that pair, then the rest. */
export function baseOptions({ runs, baselines }: Bases): (readonly [value: string, text: string])[] {
  const pairingFirst = runs.toSorted((a, b) => Number(!!a.problem) - Number(!!b.problem));
  return [
    ...baselines.map((name) => [name, `${name} · baseline`] as const),
    ...pairingFirst.map((listing) => runOption(listing, listing.problem)),
  ];
}
