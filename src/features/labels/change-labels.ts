import { whileLocked } from './lock.ts';
import { dropWithdrawnOverrules } from './settlements.ts';
import { type Labels, type Notes, readLabels, readNotes, writeLabels } from './store.ts';

/** If `change` throws, nothing is saved. */
export function changeLabels<Value>(root: string, change: (labels: Labels, notes: Notes) => Value): Value {
  return whileLocked(root, () => {
    const [labels, notes] = [readLabels(root), readNotes(root)];
    const value = change(labels, notes);
    dropWithdrawnOverrules(root, labels);
    writeLabels(root, labels, notes);
    return value;
  });
}
