import type { IncomingMessage } from 'node:http';

// Any port, because a tunnel may change it. It is the name that a page which rebinds its DNS cannot forge.
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/;

/** Why a request is refused, if it is. Other sites can make a browser send requests to loopback. */
export function refusalOf({ method, url = '', headers }: IncomingMessage): string | undefined {
  const { host = '', origin, 'sec-fetch-site': site = 'none' } = headers;
  if (!LOOPBACK_HOST.test(host)) return 'The viewer answers only to localhost and 127.0.0.1.';
  const isForeign = origin !== undefined && origin !== `http://${host}`;
  // A link from another site may open the page, which holds no data.
  if (isForeign || (url !== '/' && site !== 'none' && site !== 'same-origin')) {
    return 'The viewer answers only its own page.';
  }
  return method !== 'GET' && origin === undefined ? "Only the viewer's own page can change labels." : undefined;
}
