import { digestText } from '../../util/digest.ts';
import { passesLuhn } from './numbers.ts';

export type ContactKind = 'email' | 'phone' | 'card';

/** Finds the values made here. example.com and 555-0100 to 555-0199 are reserved for fiction. */
export const FAKE_CONTACTS: Record<ContactKind, RegExp> = {
  email: /person\d+@example\.com/,
  phone: /\d{3}-555-01\d\d/,
  card: /4000000000\d{6}/,
};

const SLOTS = 80_000;

const SPELLINGS: Record<ContactKind, (slot: number) => string> = {
  email: (slot) => `person${slot}@example.com`,
  phone: (slot) => `${200 + Math.floor(slot / 100)}-555-01${String(slot % 100).padStart(2, '0')}`,
  card: (slot) => {
    const body = `4000000000${String(slot).padStart(5, '0')}`;
    return body + [...'0123456789'].find((check) => passesLuhn(body + check));
  },
};

/** Gives each real value a fictional one of its own. */
export class FakeContacts {
  readonly #salt: string;
  readonly #given = new Map<string, string>();
  readonly #taken = new Set<string>();

  /** The same salt gives the same values. Without it, nobody can test a guess against them. */
  constructor(salt: string) {
    this.#salt = salt;
  }

  for(kind: ContactKind, key: string): string {
    const known = this.#given.get(key);
    if (known) return known;
    let slot = Number.parseInt(digestText(`${this.#salt} ${key}`).slice(0, 8), 16) % SLOTS;
    while (this.#taken.has(SPELLINGS[kind](slot))) slot++;
    const value = SPELLINGS[kind](slot);
    this.#given.set(key, value);
    this.#taken.add(value);
    return value;
  }
}
