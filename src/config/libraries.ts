import { createRequire } from 'node:module';

// Required on first use, so that a command pays only for the formats that it reads, and parsing stays synchronous.
const require = createRequire(import.meta.url);

export const yamlLibrary = (): typeof import('yaml') => require('yaml');
export const csvLibrary = (): typeof import('papaparse') => require('papaparse');
export const scriptParser = (): typeof import('@babel/parser') => require('@babel/parser');
export const jitiLibrary = (): typeof import('jiti') => require('jiti');
export const globLibrary = (): typeof import('tinyglobby') => require('tinyglobby');
