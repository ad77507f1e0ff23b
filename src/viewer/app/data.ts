// Where the page gets its data: from the server, or from the snapshot in an exported file.
import { createContext } from 'preact';
import { useContext, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { messageOf } from '../../util/errors.ts';
import {
  type Catalogue,
  type ConversationRow,
  findNeighbours,
  findPage,
  findReplicates,
  searchable,
} from '../data/search.ts';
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
): Promise<Awaited<ReturnType<Actions[Name]>>> {
  const body = new URLSearchParams(queryText(input as Query));
  // `keepalive` lets a save that starts as the tab closes finish.
  return (await request(name, { method: 'POST', body, keepalive: true })) as Awaited<ReturnType<Actions[Name]>>;
}

/** The server did not answer, as opposed to answering with an error. */
export class Unreachable extends Error {}

let wasUnreachable = false;

async function request(path: string, init?: RequestInit): Promise<unknown> {
  const [isOk, body] = await fetch(`/api/${path}`, init)
    .then(async (response) => [response.ok, await response.json()])
    .catch(() => {
      wasUnreachable = true;
      throw new Unreachable('The viewer has stopped. Start it again with: sparring view');
    });
  if (!isOk) throw new Error(body.error);
  return body;
}

function lookUp({ answers, rows }: Snapshot, name: keyof Views, query: string): unknown {
  const { run, page, scenario = '', replicate, ...filters } = Object.fromEntries(new URLSearchParams(query));
  const recordOf: Catalogue['recordOf'] = ({ scenario, replicate }: ConversationRow) =>
    (answers[`conversation${queryText({ run, scenario, replicate })}`] as ViewData<'conversation'> | undefined)?.record;
  const catalogue: Catalogue = { rows, recordOf, textOf: (row) => searchable(row.scenario, recordOf(row)) };
  if (name === 'conversations') return findPage(catalogue, filters, page);
  if (name === 'neighbours') return findNeighbours(catalogue, filters, { scenario, replicate: Number(replicate) });
  if (name === 'replicates') return findReplicates(catalogue, scenario);
  if (!Object.hasOwn(answers, name + query)) throw new Error('This file leaves that out. See it with: sparring view');
  return answers[name + query];
}

const POLL_MS = 1000;
const SILENT_AFTER_MS = 2000;

/** Empty until the first answer. An answer stays while the next one loads, so nothing flickers. */
export interface Loading<Data> {
  data?: Data;
  error?: string;
}

export const Stamp = createContext('');

let pending = 0;

export function isLoading(): boolean {
  return pending > 0;
}

export type Connection = 'open' | 'silent' | 'stopped';

/** The state of the project's files, as the server last reported it. Views wait for the first stamp, so they miss no change. */
export function useStamp(): { stamp: string; connection: Connection } {
  const [stamp, setStamp] = useState(snapshot ? 'exported' : '');
  const [connection, setConnection] = useState<Connection>('open');
  useLayoutEffect(() => {
    let reconnections = 0;
    async function poll(isFirst = false): Promise<void> {
      if (isFirst || !document.hidden) {
        const timer = setTimeout(setConnection, SILENT_AFTER_MS, 'silent');
        const latest = await fetchView('stamp', {}).catch(() => undefined);
        clearTimeout(timer);
        setConnection(latest === undefined ? 'stopped' : 'open');
        // Waiting for the views keeps a large, growing run from piling up requests.
        if (latest && !isLoading()) {
          // Views that failed meanwhile must ask again, even if no file has changed.
          if (wasUnreachable) reconnections++;
          wasUnreachable = false;
          setStamp(`${latest} ${reconnections}`);
        }
      }
      setTimeout(poll, POLL_MS);
    }
    if (!snapshot) void poll(true);
  }, []);
  return { stamp, connection };
}

/** Fetches again when the input changes and, unless `once` is set and it has an answer, when the project's files do. */
export function useView<Name extends keyof Views>(
  name: Name,
  input: Input<Name>,
  once = false,
): Loading<ViewData<Name>> {
  const stamp = useContext(Stamp);
  const [state, setState] = useState<Loading<ViewData<Name>>>({});
  const asked = useRef(stamp);
  if (!once || state.error) asked.current = stamp;
  const key = name + JSON.stringify(input);
  const answered = useRef('');
  useLayoutEffect(() => {
    let isWanted = true;
    pending++;
    fetchView(name, input)
      .then(
        (data) => {
          if (!isWanted) return;
          answered.current = key;
          setState({ data });
        },
        (error) => {
          // What was read stays readable when the server goes away. The banner says that it has.
          const keepsAnswer = error instanceof Unreachable && answered.current === key;
          if (isWanted && !keepsAnswer) setState({ error: messageOf(error) });
        },
      )
      .finally(() => pending--);
    return () => {
      isWanted = false;
    };
  }, [key, asked.current]);
  return state;
}
