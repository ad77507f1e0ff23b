// Where the page gets its data: from the server, or from the snapshot in an exported file.
import { createContext } from 'preact';
import { useContext, useLayoutEffect, useState } from 'preact/hooks';
import { messageOf } from '../../util/errors.ts';
import { type Catalogue, type ConversationRow, findNeighbours, findPage, searchable } from '../data/search.ts';
import type { Actions, Snapshot, Views } from '../data/views.ts';
import { type Query, queryText } from '../links.ts';

export type Input<Name extends keyof Views> = Parameters<Views[Name]>[0];
export type ViewData<Name extends keyof Views> = Awaited<ReturnType<Views[Name]>>;

const embedded = document.getElementById('snapshot')?.textContent;

/** Present in an exported file. */
export const snapshot: Snapshot | undefined = embedded ? JSON.parse(embedded) : undefined;

export async function fetchView<Name extends keyof Views>(name: Name, input: Input<Name>): Promise<ViewData<Name>> {
  const query = queryText({ ...input });
  return (snapshot ? lookUp(snapshot, name, query) : await request(name + query)) as ViewData<Name>;
}

export async function post<Name extends keyof Actions>(
  name: Name,
  input: Parameters<Actions[Name]>[0],
): Promise<ReturnType<Actions[Name]>> {
  const body = new URLSearchParams(queryText(input as Query));
  return (await request(name, { method: 'POST', body })) as ReturnType<Actions[Name]>;
}

async function request(path: string, init?: RequestInit): Promise<unknown> {
  const response = await fetch(`/api/${path}`, init).catch(() => {
    throw new Error('The viewer has stopped. Start it again with: sparring view');
  });
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return body;
}

function lookUp({ answers, rows }: Snapshot, name: keyof Views, query: string): unknown {
  const { run, page, scenario = '', replicate, ...filters } = Object.fromEntries(new URLSearchParams(query));
  const recordOf: Catalogue['recordOf'] = ({ scenario, replicate }: ConversationRow) =>
    (answers[`conversation${queryText({ run, scenario, replicate })}`] as ViewData<'conversation'>).record;
  const catalogue: Catalogue = { rows, recordOf, textOf: (row) => searchable(recordOf(row)) };
  if (name === 'conversations') return findPage(catalogue, filters, page);
  if (name === 'neighbours') return findNeighbours(catalogue, filters, { scenario, replicate: Number(replicate) });
  if (!Object.hasOwn(answers, name + query)) throw new Error('This file leaves that out. See it with: sparring view');
  return answers[name + query];
}

const POLL_MS = 1000;

/** Empty until the first answer. An answer stays while the next one loads, so nothing flickers. */
export interface Loading<Data> {
  data?: Data;
  error?: string;
}

export const Stamp = createContext('');

let pending = 0;

/** The state of the project's files, as the server last reported it. Views wait for the first stamp, so they miss no change. */
export function useStamp(): { stamp: string; isDisconnected: boolean } {
  const [stamp, setStamp] = useState(snapshot ? 'exported' : '');
  const [isDisconnected, setDisconnected] = useState(false);
  useLayoutEffect(() => {
    async function poll(isFirst = false): Promise<void> {
      // Waiting for the views keeps a large, growing run from piling up requests.
      if (isFirst || (pending === 0 && !document.hidden)) {
        const latest = await fetchView('stamp', {}).catch(() => undefined);
        setDisconnected(latest === undefined);
        if (latest) setStamp(latest);
      }
      setTimeout(poll, POLL_MS);
    }
    if (!snapshot) void poll(true);
  }, []);
  return { stamp, isDisconnected };
}

/** Fetches again when the input changes and, unless `once` is set, when the project's files do. */
export function useView<Name extends keyof Views>(
  name: Name,
  input: Input<Name>,
  once = false,
): Loading<ViewData<Name>> {
  const stamp = useContext(Stamp);
  const [state, setState] = useState<Loading<ViewData<Name>>>({});
  useLayoutEffect(() => {
    let isWanted = true;
    pending++;
    fetchView(name, input)
      .then(
        (data) => isWanted && setState({ data }),
        (error) => isWanted && setState({ error: messageOf(error) }),
      )
      .finally(() => pending--);
    return () => {
      isWanted = false;
    };
  }, [name, JSON.stringify(input), once || stamp]);
  return state;
}
