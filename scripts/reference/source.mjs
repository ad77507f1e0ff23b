import { createJiti } from 'jiti';

const jiti = createJiti(import.meta.url);

/** Loads a module of src/, with no build. */
export const importSource = (path) => jiti.import(`../../src/${path}`);
