let patched = false;

/** Makes `Date.now()` and `new Date()` ask `frozenTime` first. Where it gives nothing, the real time stands. */
export function patchDate(frozenTime: () => number | undefined): void {
  if (patched) return;
  patched = true;
  const RealDate = Date;
  const now = (): number => frozenTime() ?? RealDate.now();
  globalThis.Date = new Proxy(RealDate, {
    construct: (target, args, newTarget) => Reflect.construct(target, args.length > 0 ? args : [now()], newTarget),
    apply: () => new RealDate(now()).toString(),
    get: (target, key, receiver) => (key === 'now' ? now : Reflect.get(target, key, receiver)),
  });
}
