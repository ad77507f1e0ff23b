import { paint } from '../../format/terminal.ts';
import { counted, grouped } from '../../util/text.ts';
import type { Anchoring } from './real-traffic-share.ts';

export function renderAnchoring({ anchored: { scenarios, of } }: Anchoring): string {
  if (of === 0) return '';
  return paint('dim', `Anchored in real traffic: ${grouped(scenarios)} of ${counted(of, 'scenario')}.`);
}
