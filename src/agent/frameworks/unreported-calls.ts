import { isDeepStrictEqual } from 'node:util';
import { toJson } from '../../util/json.ts';
import { asFields, type Fields } from '../../wire/fields.ts';
import { toolNameIn } from '../../wire/items.ts';
import { parsePartialAnswer } from '../answer.ts';
import { DOUBT, WRITE_DOUBT } from '../call-doubts.ts';
import { doubtAboutSameCall } from '../same-call.ts';

/** A call that went through Sparring, with the watched calls that were under way as it began. */
export interface MadeCall {
  name: string;
  args: unknown;
  readOnly?: boolean;
  during: readonly Fields[];
}

/** An answer's own reports, with each watched call that they leave out after the one that came before it. */
export function withUnreported(reports: readonly unknown[], watched: readonly Fields[]): unknown[] {
  const places = new Map<Fields, number>();
  const taken = new Set<number>();
  const groups = reports.map((report) => [report]);
  for (const isSame of [hasSameId, hasSameRequest, mayBeSameRequest, hasSameName]) {
    for (const seen of watched.filter((one) => !places.has(one))) {
      const place = reports.findIndex((report, index) => !taken.has(index) && isSame(report, seen));
      if (place < 0) continue;
      places.set(seen, place);
      taken.add(place);
      if (isSame === hasSameName && !seen.readOnly)
        groups[place] = [{ ...asFields(reports[place]), [WRITE_DOUBT]: doubtAbout(reports[place], seen) }];
    }
  }
  const first: unknown[] = [];
  let group = first;
  for (const seen of watched) {
    if (places.has(seen)) group = groups[places.get(seen) ?? 0] ?? first;
    else group.push(seen);
  }
  return [first, ...groups].flat();
}

/**
 * A framework's tool may only pass its call on to Sparring, under another name. It is then no write of its own. Where
 * several were under way and any of them may have done so, that is not known.
 */
export function markPassedOn(
  watched: readonly Fields[],
  made: readonly MadeCall[],
  readOnly: readonly string[],
): Fields[] {
  const [passers, unsure] = [new Set<Fields>(), new Map<Fields, string>()];
  for (const { name, args, during } of made) {
    if (during.some((call) => call.name === name)) continue;
    const running = during.filter((call) => !call.readOnly && !made.some((one) => one.name === call.name));
    const alike = running.filter((call) => isDeepStrictEqual(argumentsOf(call), toJson(args ?? {})));
    const [only, ...others] = alike.length > 0 ? alike.filter((call) => !passers.has(call)) : running;
    if (only && others.length === 0) passers.add(only);
    else for (const call of running) unsure.set(call, name);
  }
  return watched.map((call) => {
    if (passers.has(call)) return { ...call, readOnly: true };
    if (!unsure.has(call) || readOnly.includes(String(call.name))) return call;
    const doubt = `${call.name} ran beside other tools while ${unsure.get(call)} was called through Sparring, so it is not known whether it wrote anything itself. If it only passes its call on, give it that tool's name, or list it in system.read_only.`;
    return { ...call, [DOUBT]: doubt };
  });
}

/** Whether Sparring was called from inside the framework's tool that the report is of, whatever that did to the values. */
export function wasMadeBy(report: unknown, { during }: MadeCall): boolean {
  return during.some((seen) => hasSameId(report, seen) || hasSameRequest(report, seen));
}

function hasSameId(report: unknown, { id }: Fields): boolean {
  return id !== undefined && [asFields(report).id, asFields(report).resumes].includes(id);
}

function hasSameName(report: unknown, { name }: Fields): boolean {
  return toolNameIn(report) === name;
}

function hasSameRequest(report: unknown, seen: Fields): boolean {
  return hasSameName(report, seen) && isDeepStrictEqual(argumentsOf(report), argumentsOf(seen));
}

function mayBeSameRequest(report: unknown, seen: Fields): boolean {
  return hasSameName(report, seen) && !doubtAbout(report, seen);
}

function doubtAbout(report: unknown, seen: Fields): string | undefined {
  return doubtAboutSameCall(String(seen.name), argumentsOf(report), argumentsOf(seen));
}

function argumentsOf(report: unknown): unknown {
  return parsePartialAnswer({ toolCalls: [report] }).toolCalls[0]?.args;
}
