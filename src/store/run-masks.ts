import type { Assessment } from '../engine/run-job.ts';
import { mapParts } from '../record/parts.ts';
import type { ConversationRecord, RecordEvent, Withheld } from '../record/record.ts';
import { isCredentialLabel, type Masking, mask, pseudonym } from '../redact/masking.ts';
import { PASSWORD, type PrivateValue, PrivateValues, privateValuesIn } from '../redact/private-values.ts';
import { hasSecret, nameOfSecret, REMOVED } from '../redact/secrets.ts';
import { scenarioDigest, scenarioIdentity } from '../scenario/canonical.ts';
import type { Scenario, SuiteEntry } from '../scenario/scenario.ts';
import type { JsonObject } from '../util/json.ts';
import { memo } from '../util/memo.ts';
import { seal, unseal } from './seal.ts';
import { WITHHELD_STATE, withhold } from './withheld.ts';

/** A line of private.jsonl. Without a scenario, the value is from the fixtures' initial state. A password's is sealed. */
export interface PersonalLine extends PrivateValue {
  scenario?: string;
}

/** Fields that name or classify. They hold nothing that anyone said, and readers depend on them. */
const KEPT = {
  record: [
    'scenario',
    'id',
    'now',
    'ending',
    'ending_before_review',
    'error_code',
    'undelivered',
    'timed_out_ms',
    'agent_usage',
    'answers_without_usage',
    'tools_offered',
    'recordings',
    'withheld',
    'events',
  ],
  event: [
    'type',
    'turn',
    'visit',
    'span_ms',
    'ms',
    'crowded_ms',
    'restored_ms',
    'by',
    'name',
    'source',
    'no_result',
    'line',
    'parts',
    'act',
  ],
  act: ['kind', 'request', 'facts'],
  scenario: ['id', 'tags', 'now', 'variant', 'constraints'],
};

/** The private values of one run, and what is stored and shown in their place. */
export class RunMasks {
  readonly #personalFields: ReadonlySet<string>;
  readonly #onPersonal: ((line: PersonalLine) => void) | undefined;
  readonly #all = new ValuesByScenario();
  readonly #credentials = new ValuesByScenario();

  /** `known` are the values that the run has stored, and `onPersonal` gets each further one. */
  constructor(
    personalFields: readonly string[] = [],
    known: Iterable<PersonalLine> = [],
    onPersonal?: (line: PersonalLine) => void,
  ) {
    this.#personalFields = new Set(personalFields);
    for (const { scenario, label, text } of known) {
      this.#all.add(scenario, { label, text: label === PASSWORD ? (unseal(text) ?? '') : text });
    }
    this.#onPersonal = onPersonal;
  }

  /** Gives the number of credentials in the value's fields. */
  learn(value: unknown, scenario?: string): number {
    let credentials = 0;
    for (const found of privateValuesIn(value, this.#personalFields)) {
      const isNew = this.#all.add(scenario, found);
      if (!isCredentialLabel(found.label)) {
        if (isNew) this.#onPersonal?.({ scenario, ...found });
        continue;
      }
      // A user may have said it in a conversation that was stored before any field showed it to be a password.
      if (isNew && scenario !== undefined && found.label === PASSWORD) {
        this.#onPersonal?.({ scenario, label: PASSWORD, text: seal(found.text) ?? '' });
      }
      this.#credentials.add(scenario, found);
      credentials++;
    }
    return credentials;
  }

  /** For a run that did not list its values as it went. */
  learnRun(state: JsonObject, entries: Iterable<SuiteEntry>, records: Iterable<ConversationRecord>): void {
    this.learn(state);
    for (const { scenario } of entries) this.learn(statedIn(scenario), scenario.id);
    for (const record of records) this.learn(saidIn(record), record.scenario);
  }

  /** As a run stores it: with its personal values, and without credentials. `json` is the record's, if known. */
  storedRecord(record: ConversationRecord, json?: string): ConversationRecord {
    const credentials = this.learn(saidIn(record), record.scenario);
    const stored = this.#stored(record, record.scenario, credentials, maskRecord, json);
    // A record that could not be restored is masked already, so only its earlier `withheld` has its credentials.
    return record.withheld ? { ...stored, withheld: record.withheld } : stored;
  }

  storedEntry(entry: SuiteEntry): SuiteEntry {
    const { scenario } = entry;
    const credentials = this.learn(statedIn(scenario), scenario.id);
    if ('withheld' in entry) return entry;
    return this.#stored(entry, scenario.id, credentials, (_, masking) => ({
      ...entry,
      scenario: maskScenario(scenario, masking),
      exact: { identity: scenarioIdentity(scenario), untagged: scenarioDigest({ ...scenario, tags: [] }) },
    }));
  }

  storedState(state: JsonObject): JsonObject {
    const credentials = this.learn(state);
    if (WITHHELD_STATE in state) return state;
    const stored = this.#stored({ state }, undefined, credentials, (_, masking) => ({ state: mask(state, masking) }));
    return stored.withheld ? { ...stored.state, [WITHHELD_STATE]: { ...stored.withheld } as JsonObject } : state;
  }

  /** As reports, exports and sheets show it: without credentials or personal values. */
  shownRecord({ withheld: _withheld, ...record }: ConversationRecord): ConversationRecord {
    const known = this.learn(saidIn(record), record.scenario) + this.#all.of(record.scenario).size;
    // One scan of the text is several times quicker than a masked copy, and most records hold nothing private.
    if (known + this.#personalFields.size === 0 && !hasSecret(JSON.stringify(record))) return record;
    return maskRecord(record, this.#displayMasking(record.scenario));
  }

  shownScenario(scenario: Scenario): Scenario {
    this.learn(statedIn(scenario), scenario.id);
    return maskScenario(scenario, this.#displayMasking(scenario.id));
  }

  shown<Value>(value: Value, scenario?: string): Value {
    return mask(value, this.#displayMasking(scenario));
  }

  /** Reasons quote the conversation, and every report quotes them. */
  shownResult<Shown extends Assessment & { scenario: string; error?: string }>(result: Shown): Shown {
    const { scenario, error, verdict } = result;
    const masking = this.#displayMasking(scenario);
    const shown = <Part extends { reason?: string }>(part: Part): Part =>
      part.reason === undefined ? part : { ...part, reason: mask(part.reason, masking) };
    const { missing } = verdict?.goal ?? {};
    const goal = verdict && (missing ? { ...verdict.goal, missing: missing.map(shown) } : verdict.goal);
    const faults = verdict?.faults && { faults: verdict.faults.map(shown) };
    return {
      ...result,
      ...(error !== undefined && { error: mask(error, masking) }),
      ...(verdict && { verdict: { ...verdict, goal, checks: verdict.checks.map(shown), ...faults } }),
    };
  }

  #displayMasking(scenario: string | undefined): Masking {
    return {
      values: this.#all.of(scenario),
      personalFields: this.#personalFields,
      shortened: true,
      replace: pseudonym,
    };
  }

  #stored<Line extends object>(
    line: Line,
    scenario: string | undefined,
    credentials: number,
    maskLine: (line: Line, masking: Masking) => Line,
    json?: string,
  ): Line & { withheld?: Withheld } {
    const values = this.#credentials.of(scenario);
    if (credentials === 0 && values.size === 0 && !hasSecret(json ?? JSON.stringify(line))) return line;
    const removed = new Set<string>();
    const masked = maskLine(line, {
      values,
      personalFields: new Set(),
      replace(found, label) {
        if (!isCredentialLabel(label)) return found;
        removed.add(String(found));
        return REMOVED;
      },
    });
    if (removed.size === 0) return line;
    return { ...masked, withheld: withhold(line, ![...removed].every(nameOfSecret)) };
  }
}

class ValuesByScenario {
  readonly #shared = new PrivateValues();
  readonly #sets = new Map<string | undefined, PrivateValues>();

  add(scenario: string | undefined, value: PrivateValue): boolean {
    return memo(this.#sets, scenario, () => new PrivateValues(this.#shared)).add(value);
  }

  of(scenario: string | undefined): PrivateValues {
    return this.#sets.get(scenario) ?? this.#shared;
  }
}

/** The parts of a record whose field names come from the project, and so may name a personal field. */
function saidIn({ facts, context, events }: ConversationRecord): unknown[] {
  const parts: unknown[] = [];
  for (const event of events) {
    if (event.type === 'observation') parts.push(event.state);
    else if (event.type === 'user' || event.type === 'agent') {
      for (const part of event.parts ?? []) if (part.type === 'data') parts.push(part.data);
      if (event.type === 'agent') parts.push(event.left_out);
      if (event.type === 'user' && event.act?.values) parts.push(event.act.values);
    } else if (event.type === 'tool') {
      const changes = event.changes?.map(({ path, value }) => ({ [String(path.at(-1))]: value }));
      parts.push(event.args, event.result, event.error_fields, changes, event.fault);
    }
  }
  return [facts, context, parts];
}

function statedIn({ facts, context, goal, state, visits = [], user_calls = [] }: Scenario): unknown[] {
  const later = visits.flatMap((visit) => [visit.facts, visit.context, visit.goal]);
  return [facts, context, goal, state, ...later, ...user_calls.map(({ args }) => args)];
}

function maskRecord(record: ConversationRecord, masking: Masking): ConversationRecord {
  const events = record.events.map((event) => maskEvent(event, masking));
  return { ...maskExcept(record, KEPT.record, masking), events };
}

function maskEvent(event: RecordEvent, masking: Masking): RecordEvent {
  const masked = maskExcept(event, KEPT.event, masking);
  if ('parts' in masked) masked.parts &&= mapParts(masked.parts, (value) => mask(value, masking));
  if ('act' in masked) masked.act &&= maskExcept(masked.act, KEPT.act, masking);
  return masked;
}

function maskScenario(scenario: Scenario, masking: Masking): Scenario {
  const constraints = scenario.constraints.map((constraint) => maskExcept(constraint, ['id'], masking));
  return { ...maskExcept(scenario, KEPT.scenario, masking), constraints };
}

/** Our own field names are left out of the path, since a personal field may be called `text` or `name` too. */
function maskExcept<Value extends object>(value: Value, kept: readonly string[], masking: Masking): Value {
  const entries = Object.entries(value).map(([key, item]) => [key, kept.includes(key) ? item : mask(item, masking)]);
  return Object.fromEntries(entries);
}
