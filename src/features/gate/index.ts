export type { GateDecision, ReasonCode, RuleResult } from './finding.ts';
export { agentChanges } from './freshness.ts';
export { baselineFor, decideRelease, type GateReport, gateRun, prepareGate } from './gate.ts';
export { loadRelease, readRelease, readStandards } from './read-release.ts';
export type { Release } from './release.ts';
export { describeRule, figuresText, listGateCaveats, renderGate, withSentences } from './render.ts';
