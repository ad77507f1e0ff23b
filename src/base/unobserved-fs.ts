import fs from 'node:fs';

/** For calls made in every conversation. Taken before a project's use of `fs` is observed, which costs a stack trace each. */
export const { closeSync, existsSync, mkdirSync, openSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } =
  fs;
