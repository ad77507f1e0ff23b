import { timeImport } from '../import.mjs';

export default async function importing() {
  return [await timeImport()];
}
