import { createRequire } from 'node:module';

// Required on first use, so that a command pays only for the formats that it reads, and parsing stays synchronous.
const require = createRequire(import.meta.url);

export function yamlLibrary(): typeof import('yaml') {
  return require('yaml');
}

export function csvLibrary(): typeof import('papaparse') {
  return require('papaparse');
}

export function scriptParser(): typeof import('@babel/parser') {
  return require('@babel/parser');
}

export function jitiLibrary(): typeof import('jiti') {
  return require('jiti');
}

export function globLibrary(): typeof import('tinyglobby') {
  return require('tinyglobby');
}
