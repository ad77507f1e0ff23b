import type { CookieJar as Jar } from 'tough-cookie';

/** The agent's server is no web site, so a browser's distrust of bare host names and plain HTTP does not apply. */
const OPTIONS = { rejectPublicSuffixes: false, prefixSecurity: 'unsafe-disabled' } as const;

/** One conversation's cookies. Most agents set none, so the library is loaded for the first. */
export class CookieJar {
  #jar: Jar | undefined;

  async keep(url: URL, lines: readonly string[]): Promise<void> {
    const library = await import('tough-cookie');
    this.#jar ??= new library.CookieJar(undefined, OPTIONS);
    for (const cookie of lines.flatMap((line) => library.parse(line) ?? [])) {
      // The library reads Date.now(), which may show the frozen clock. A conversation is short, so a cookie that has
      // not expired on arrival lasts to its end.
      const isExpired = cookie.TTL(performance.timeOrigin + performance.now()) <= 0;
      Object.assign(cookie, { expires: 'Infinity', maxAge: isExpired ? 0 : null });
      cookie.secure &&= url.protocol === 'https:';
      this.#jar.setCookieSync(cookie, url.href, { ignoreError: true });
    }
  }

  headerFor(url: URL): string | undefined {
    return this.#jar?.getCookieStringSync(url.href);
  }
}
