import { createCipheriv, createDecipheriv, hash, randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { isSystemError } from '../util/errors.ts';

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** Encrypts text for this user on this machine. Undefined where no key can be kept. */
export function seal(text: string): string | undefined {
  const key = loadKey({ create: true });
  if (!key) return undefined;
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, key, nonce);
  const encrypted = Buffer.concat([cipher.update(text, 'utf8'), cipher.final()]);
  return Buffer.concat([nonce, cipher.getAuthTag(), encrypted]).toString('base64');
}

/** Undefined if the text was sealed with another key. */
export function unseal(sealed: string): string | undefined {
  const key = loadKey({ create: false });
  if (!key) return undefined;
  const bytes = Buffer.from(sealed, 'base64');
  try {
    const decipher = createDecipheriv(CIPHER, key, bytes.subarray(0, NONCE_BYTES));
    decipher.setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
    return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()]).toString();
  } catch {
    return undefined;
  }
}

/** The key is outside the project, because CI jobs upload the whole of `.sparring/`. */
function loadKey({ create }: { create: boolean }): Buffer | undefined {
  try {
    const file = join(process.env.XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'sparring', 'key');
    if (create && !existsSync(file)) {
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, randomBytes(32).toString('hex'), { flag: 'wx', mode: 0o600 });
    }
    const text = readFileSync(file, 'utf8');
    return text ? hash('sha256', text, 'buffer') : undefined;
  } catch (error) {
    if (isSystemError(error)) return undefined;
    throw error;
  }
}
