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
