/** Two-sided and at 95% confidence, unless a function is told otherwise. */
export type Interval = [low: number, high: number];

/** The normal quantile of a two-sided 95% interval. */
export const Z_95 = 1.959963984540054;

/** Wilson's score interval for a rate. Counts may be fractional; with no trials it is [0, 1]. */
export function wilson(passed: number, of: number, z: number = Z_95): Interval {
  if (of === 0) return [0, 1];
  const centre = passed + z ** 2 / 2;
  const reach = z * Math.sqrt((passed * (of - passed)) / of + z ** 2 / 4);
  const scale = of + z ** 2;
  // Rounding would leave the ends slightly off 0 and 1, where rules compare them exactly.
  return [passed === 0 ? 0 : (centre - reach) / scale, passed === of ? 1 : (centre + reach) / scale];
}

/** Bisects for the last point at which `holds` is true, on the way from `inside` to `outside`. */
export function boundary(inside: number, outside: number, holds: (point: number) => boolean): number {
  let [near, far] = [inside, outside];
  for (let step = 0; step < 50; step++) {
    const middle = (near + far) / 2;
    if (holds(middle)) near = middle;
    else far = middle;
  }
  return near;
}

export const ALPHA = 0.05;
