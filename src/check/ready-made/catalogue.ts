import type { ReadyMade } from './ready-made.ts';

export const READY_MADE: Record<string, ReadyMade> = {};
