import { counted, grouped } from '../base/text.ts';
import type { Anchoring } from '../evidence/anchoring.ts';
import { paint } from './terminal.ts';

export function renderAnchoring({ anchored: { scenarios, of } }: Anchoring): string {
  if (of === 0) return '';
  return paint('dim', `Anchored in real traffic: ${grouped(scenarios)} of ${counted(of, 'scenario')}.`);
}
