import { type Cookie, parseSetCookie } from 'set-cookie-parser';
import type { HttpResponse } from './http.ts';

interface Kept extends Pick<Cookie, 'name' | 'value'> {
  host: string;
  withSubdomains: boolean;
  path: string;
}

/** One conversation's cookies. It is short, so only a cookie that has expired on arrival counts as expired. */
export class CookieJar {
  readonly #cookies = new Map<string, Kept>();

  keep(url: URL, { headers }: HttpResponse): void {
    const lines = headers['set-cookie'];
    for (const cookie of lines ? parseSetCookie(lines, { decodeValues: false }) : []) {
      const { name, value, domain, maxAge, expires, path = url.pathname.replace(/\/[^/]*$/, '') } = cookie;
      const host = domain?.replace(/^\./, '').toLowerCase() ?? url.hostname;
      const key = `${host} ${path} ${name}`;
      // Not Date.now(), which may show the frozen clock.
      const isExpired =
        maxAge === undefined ? Number(expires) <= performance.timeOrigin + performance.now() : maxAge <= 0;
      if (isExpired) this.#cookies.delete(key);
      else this.#cookies.set(key, { name, value, host, withSubdomains: domain !== undefined, path });
    }
  }

  /** Empty when there are none for this address. */
  headerFor({ hostname, pathname }: URL): string {
    return [...this.#cookies.values()]
      .filter(({ host, withSubdomains }) => hostname === host || (withSubdomains && hostname.endsWith(`.${host}`)))
      .filter(({ path }) => `${pathname}/`.startsWith(path.replace(/\/?$/, '/')))
      .map(({ name, value }) => `${name}=${value}`)
      .join('; ');
  }
}
