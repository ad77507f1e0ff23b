import type { RecordEvent } from '../record/record.ts';
import { mask } from '../redact/masking.ts';
import { listSpellings, privateValuesIn } from '../redact/private-values.ts';
import { hasSecret, nameOfSecret, REMOVED, SECRET, withoutApiKeys } from '../redact/secrets.ts';
import { digest, digestText } from '../util/digest.ts';
import type { Json, JsonObject, Leaf } from '../util/json.ts';
import type { Cassette } from './cassette.ts';
import { Masker, type MaskSettings } from './masker.ts';
import type { Restored } from './placeholders.ts';
import { isHidden, KnownValues, maskShown, restore, valuesForReply, withoutPseudonyms } from './placeholders.ts';
import type { HistoryEntry, Recording } from './recording.ts';

const MASKED_CREDENTIAL = /⟦secret⟧|\[secret\]/;
const NO_FIELDS: ReadonlySet<string> = new Set();

/** One conversation's values on their way into keys and recordings, and back out of recordings. */
export class ConversationMasks {
  readonly masker: Masker;
  /** The digest of the visible history, with volatile values masked. */
  history = '';
  /** The same history, as recordings show it. */
  readonly heard: HistoryEntry[] = [];
  readonly #cassette: Cassette;
  readonly #personalFields: ReadonlySet<string>;
  readonly #known = new KnownValues();
  /** A digest masks all credentials alike. Where it did, this has another that tells a right one from a wrong one. */
  readonly #exact = new Map<string, string>();
  /** Credentials that came out of a recording unmasked. The keys that follow it have them unmasked too. */
  readonly #keptInKeys = new Set<string>();

  constructor(cassette: Cassette, settings: MaskSettings) {
    this.#cassette = cassette;
    this.#personalFields = settings.personalFields;
    // Unlike a token, a password can be right or wrong, and the user may have to say it again on replay.
    const personalFields = new Set([...settings.personalFields, 'password']);
    this.masker = new Masker({ ...settings, personalFields }, withoutApiKeys);
  }

  /** Call before any event, with the facts and context that include what the setup hook added. */
  begin(
    scenario: { goal: unknown; state?: unknown; visits?: { facts?: JsonObject; context?: JsonObject }[] },
    facts: JsonObject,
    context: JsonObject,
  ): void {
    this.#cassette.stated = scenario;
    this.#know(scenario, [scenario.goal, scenario.state]);
    const later = (scenario.visits ?? []).flatMap((visit) => [visit.facts ?? {}, visit.context ?? {}]);
    this.#learnIssued([facts, context, ...later], { inKeys: false });
    this.#learn([facts, context, ...later]);
  }

  /** Values may be put back from this, and its private fields are masked. It has no part in any key. */
  #know(value: unknown, fields: unknown = value): void {
    this.#known.add(value);
    const values = privateValuesIn(fields, this.#personalFields);
    this.#cassette.declare(values);
    for (const { text } of values) this.#known.add(listSpellings(text));
  }

  knows(text: string): boolean {
    return this.#known.has(text);
  }

  /** Call with every event, once it is complete. */
  onEvent(event: RecordEvent): void {
    if (event.type === 'observation') this.#know(event.state);
    if (event.type === 'tool') {
      const { args, result = null, error, error_fields, changes, source } = event;
      this.#learn(args);
      this.#learnIssued(result, { inKeys: source === 'recorded' || source === 'replayed' });
      this.#learn([result]);
      if (event.fault) this.#know(event.fault, [event.fault.args, event.fault.actual]);
      if (error !== undefined || changes?.length) this.#know([error, error_fields, changes]);
    }
    if (event.type !== 'user' && event.type !== 'agent') return;
    this.#learn(event.text);
    const text = this.masker.maskText(event.text);
    const exact =
      this.findExactDigests(this.history) + (MASKED_CREDENTIAL.test(text) ? this.#exactDigest(event.text) : '');
    this.history = digestText(this.history + event.type + text);
    if (exact) this.#exact.set(this.history, digestText(exact));
    this.heard.push([event.type, text.includes('⟦') ? withoutPseudonyms(text) : text]);
  }

  /** For a recorded tool's reply, before any key is made of it. */
  onToolReply(reply: Json, { isMaskedInKeys }: { isMaskedInKeys: boolean }): void {
    if (!isMaskedInKeys) for (const { text } of privateValuesIn(reply, NO_FIELDS)) this.#keptInKeys.add(text);
    this.#learnIssued(reply, { inKeys: true });
  }

  /** The digest of a value with its varying parts masked. The masker learns those parts, in the order met. */
  digest(value: string | JsonObject): string {
    // A text here is a whole transcript, whose parts are known already.
    if (typeof value === 'string') this.masker.learn(value);
    else this.#learn(value);
    const masked = this.masker.mask(value);
    return this.#noteExact(digest(masked), masked, value);
  }

  /** The same for a list. `fixed` is a version, a name or the clock, and is never masked, whatever pattern it fits. */
  digestWith(fixed: string | null, values: Json[]): string {
    this.#learn(values);
    const masked = this.masker.mask(values) as Json[];
    return this.#noteExact(digest([fixed, ...masked]), masked, values);
  }

  /** What the digests in this text leave out. Empty unless they masked a credential. */
  findExactDigests(digests: string): string {
    if (this.#exact.size === 0) return '';
    return (digests.match(/[0-9a-f]{16}/g) ?? []).map((found) => this.#exact.get(found) ?? '').join('');
  }

  /** For the parts of a recording that are only shown. */
  forDisplay(value: Json): Json {
    return maskShown(withoutPseudonyms(this.masker.mask(value)), this.#cassette.privateValues, this.#personalFields);
  }

  forStorage(reply: Json, { kind, setup }: Pick<Recording, 'kind' | 'setup'>): Json {
    const values = privateValuesIn(reply, this.#personalFields);
    this.#cassette.declare(values);
    const masked = this.masker.maskVarying(reply);
    if (values.length + this.#cassette.privateValues.size === 0 && !hasSecret(JSON.stringify(masked))) return masked;
    return mask(masked, {
      values: valuesForReply(kind, this.#cassette.privateValues),
      personalFields: this.#personalFields,
      replace: (found, label) => this.#known.choosePlaceholder(found, label, setup),
    });
  }

  /** With `keepsHidden`, a value that was stored without a digest may stay masked. */
  restore({ reply, setup }: Pick<Recording, 'reply' | 'setup'>, { keepsHidden = false } = {}): Restored {
    return restore(reply, (placeholder) => {
      if (keepsHidden && isHidden(placeholder)) return REMOVED;
      return this.masker.lookUp(placeholder) ?? this.#known.lookUp(placeholder, setup);
    });
  }

  #learn(value: Json): void {
    this.#know(value);
    this.masker.learn(value);
  }

  #learnIssued(value: Json, { inKeys }: { inKeys: boolean }): void {
    const issued = privateValuesIn(value, NO_FIELDS).filter(
      ({ text, label }) => label === SECRET && !this.masker.knows(text) && !this.#keptInKeys.has(text),
    );
    if (issued.length > 0) this.masker.learnPersonal(value);
    for (const { text } of issued) this.masker.learnIssued(text, { inKeys });
  }

  #noteExact(found: string, masked: Json, value: Json): string {
    if (MASKED_CREDENTIAL.test(JSON.stringify(masked))) this.#exact.set(found, this.#exactDigest(value));
    return found;
  }

  #exactDigest(value: Json): string {
    const replace = (found: Leaf): Leaf => nameOfSecret(String(found)) ?? found;
    return digest(mask(this.masker.maskVarying(value), { replace, scope: 'project' }));
  }
}
