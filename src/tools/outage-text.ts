// An agent or a tool that catches its client's error often passes on only the message.

/** What Node, fetch and the common HTTP clients say, also inside a longer message. */
const NETWORK =
  /\b(?:ECONN(?:RESET|REFUSED|ABORTED)|ETIMEDOUT|EPIPE|EAI_AGAIN|ENOTFOUND|E(?:HOST|NET)UNREACH|UND_ERR_\w+)\b|(?:^|: )(?:fetch failed|socket hang up|other side closed|Network Error|Connection error|Request timed out)\b|The operation was aborted due to timeout|\btimeout of \d+ms exceeded|^(?:TypeError: )?terminated$/i;
/** What gRPC and the clients of PostgreSQL, MySQL and Redis say. */
const BACKEND =
  /\b(?:14 UNAVAILABLE|4 DEADLINE_EXCEEDED|8 RESOURCE_EXHAUSTED):|(?:^|: )(?:Connection terminated(?: unexpectedly| due to connection timeout)?$|sorry, too many clients already|the database system is (?:starting up|shutting down)|Connection lost: The server closed|Too many connections$|Connection is closed\.)/;
const OUTAGE_STATUS = /^(?:408|429|50[0234]|52[0-49])$/;
/** A status counts only with a label or its reason phrase, so that "order 429" and "returned 503 rows" do not. */
const LABELLED_STATUS =
  /\b(?:HTTP|status(?:[ _]?code)?|error(?: code)?|(?:respon(?:se|ded)(?: with)?|returned)(?! \d+ (?!status)\w+s\b))\W{1,4}([45]\d\d)(?![\w-]|[.,]\d)/gi;
const REASONS = Object.entries({
  408: 'Request Time-?out',
  429: 'Too Many Requests',
  500: 'Internal Server Error',
  502: 'Bad Gateway',
  503: 'Service (?:Temporarily )?Unavailable',
  504: 'Gateway Time-?out',
}).map(([status, reason]): [number, RegExp] => [
  Number(status),
  new RegExp(String.raw`\b[45]\d\d\W{1,3}${reason}|(?:^|: )${reason}\.?$`, 'i'),
]);

export function isOutageStatus(status: unknown): boolean {
  return OUTAGE_STATUS.test(String(status));
}

export function namesNetworkFailure(text: string): boolean {
  return NETWORK.test(text) || BACKEND.test(text);
}

/** The error statuses that a message gives. */
export function statusesIn(text: string): number[] {
  const labelled = [...text.matchAll(LABELLED_STATUS)].map(([, status]) => Number(status));
  return [...labelled, ...REASONS.flatMap(([status, reason]) => (reason.test(text) ? status : []))];
}
