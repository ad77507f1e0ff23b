import { enablePatches, Immer } from 'immer';

enablePatches();

/** Does not freeze: that would walk the whole initial state, which can run to megabytes and belongs to the user. */
export const immer = new Immer({ autoFreeze: false });
