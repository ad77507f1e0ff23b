import { paint } from '../../format/terminal.ts';
import { counted, grouped } from '../../util/text.ts';
import type { RealTrafficShare } from './real-traffic-share.ts';

export function renderRealTrafficShare({ anchored: { scenarios, of } }: RealTrafficShare): string {
  if (of === 0) return '';
  return paint('dim', `Anchored in real traffic: ${grouped(scenarios)} of ${counted(of, 'scenario')}.`);
}
