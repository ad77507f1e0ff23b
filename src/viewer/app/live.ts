import { createContext } from 'preact';
import { useContext, useLayoutEffect, useState } from 'preact/hooks';
import { messageOf } from '../../util/errors.ts';
import type { Views } from '../data/views.ts';
import { fetchView, type Input, snapshot, type ViewData } from './source.ts';

const POLL_MS = 1000;

/** Neither is set until the first answer. The last one stays while the next is on its way, so nothing flickers. */
export interface Loading<Data> {
  data?: Data;
  error?: string;
}

export const Stamp = createContext('');

let pending = 0;

/** The state of the project's files, as the server last told it. Views wait for the first, so they miss no change. */
export function useStamp(): { stamp: string; isCutOff: boolean } {
  const [stamp, setStamp] = useState(snapshot ? 'exported' : '');
  const [isCutOff, setCutOff] = useState(false);
  useLayoutEffect(() => {
    async function poll(isFirst = false): Promise<void> {
      // Waiting for the views keeps a large, growing run from piling up requests.
      if (isFirst || (pending === 0 && !document.hidden)) {
        const latest = await fetchView('stamp', {}).catch(() => undefined);
        setCutOff(latest === undefined);
        if (latest) setStamp(latest);
      }
      setTimeout(poll, POLL_MS);
    }
    if (!snapshot) void poll(true);
  }, []);
  return { stamp, isCutOff };
}

/** Asks again when the input changes, and when the project's files do unless it is `once`. */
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
