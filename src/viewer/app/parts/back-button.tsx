import type { JSX } from 'preact';
import { useKeys } from '../navigation.ts';
import { type Place, returnTo } from '../places.ts';
import { Button } from './basics.tsx';

export function BackButton({ to }: { to: Place }): JSX.Element {
  useKeys({ escape: () => returnTo(to) });
  return (
    <Button onClick={() => returnTo(to)}>
      Back <kbd>Esc</kbd>
    </Button>
  );
}
