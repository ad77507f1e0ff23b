// jstat ships no types. Only distributions.ts imports it, and exposes none of these.
declare module 'jstat' {
  const jStat: {
    ibeta(x: number, a: number, b: number): number;
    ibetainv(p: number, a: number, b: number): number;
    gammapinv(p: number, shape: number): number;
    combinationln(n: number, k: number): number;
    normal: {
      cdf(x: number, mean: number, deviation: number): number;
      inv(p: number, mean: number, deviation: number): number;
    };
  };
  export default jStat;
}
