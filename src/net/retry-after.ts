import type { HttpResponse } from './http.ts';

/** How long a response asks us to wait, in milliseconds; undefined when it does not say. */
export function retryAfterMs({
  headers,
  text = '',
}: {
  headers: HttpResponse['headers'];
  text?: string;
}): number | undefined {
  const [milliseconds = ''] = [headers['retry-after-ms']].flat();
  const [secondsOrDate = ''] = [headers['retry-after']].flat();
  const delay = [
    Number.parseFloat(milliseconds),
    secondsOrDate.trim() ? Number(secondsOrDate) * 1000 : Number.NaN,
    Date.parse(secondsOrDate) - Date.now(),
    // Google gives the delay in the body only.
    Number(/"retryDelay":\s*"([\d.]+)s"/.exec(text)?.[1]) * 1000,
  ].find(Number.isFinite);
  return delay === undefined ? undefined : Math.max(0, delay);
}
