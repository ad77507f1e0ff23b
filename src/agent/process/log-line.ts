import type { Fields } from '../../wire/fields.ts';

/** The names of the usual loggers, with the offset that Go's slog may add, and the numbers of pino and Python. */
const LOG_LEVEL =
  /^(?:trace|silly|debug|verbose|fine(?:r|st)?|config|http|log|info(?:rmation(?:al)?)?|notice|success|warn(?:ing)?|err(?:or)?|exception|severe|crit(?:ical)?|alert|emerg(?:ency)?|d?panic|fatal|default|[1-6]0)(?:[+-]\d+)?$/i;
const LOG_KEYS = ['msg', 'message', 'event', 'logger', 'time', 'timestamp', 'ts'];

/** Whether a line's `level` or `severity` makes it a log. An answer may have one of its own, such as a loyalty tier. */
export function isLogLine(line: Fields, hasAnswerKey: boolean): boolean {
  const levels = [line.level, line.severity].filter((level) => level !== undefined && level !== null);
  if (levels.length === 0) return false;
  if (!hasAnswerKey || LOG_KEYS.some((key) => key in line)) return true;
  return levels.some((level) => typeof level === 'object' || LOG_LEVEL.test(String(level)));
}
