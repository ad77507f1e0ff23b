export type {
  AdapterHost,
  AgentAdapter,
  AgentSession,
  Capabilities,
  SessionHost,
  SessionStart,
} from './agent/adapter.ts';
export type { AgentReply } from './agent/answer.ts';
export * from './agent.ts';
export type { CheckedConversation, Checker, Finding } from './check/checker.ts';
export type { Middleware, MiddlewareFactory } from './engine/middleware.ts';
export { audit } from './features/audit/index.ts';
export { onlyFailed, runAgainst, saveBaseline } from './features/baseline/index.ts';
export { pruneCassettes } from './features/cassettes/index.ts';
export { renderJunit, renderMarkdown } from './features/ci-report/index.ts';
export {
  type Comparison,
  compareRuns,
  compareVersions,
  openBase,
  runSystems,
  type VersionsComparison,
} from './features/compare/index.ts';
export { estimateRun } from './features/cost/index.ts';
export { deriveScenarios } from './features/derive/index.ts';
export { fork, searchFork } from './features/fork/index.ts';
export { type GateReport, gateRun } from './features/gate/index.ts';
export {
  draftKnownFacts,
  type FactDrafts,
  type FactOptions,
  type GenerateOptions,
  type Generation,
  generateScenarios,
} from './features/generate/index.ts';
export { importRun } from './features/import/index.ts';
export { initProject } from './features/init/index.ts';
export { exportLabels, importLabels, labelStatus, realismOf } from './features/labels/index.ts';
export { lintScenarios } from './features/lint/index.ts';
export { measureNoise } from './features/noise/index.ts';
export { type Pin, type PinOptions, pinConversation } from './features/pin/index.ts';
export { planSuite } from './features/plan/index.ts';
export { runOnQueue, serveQueue } from './features/queue/index.ts';
export { type ConversationReport, exportRun, reportOnConversation } from './features/runs/index.ts';
export { mergeRuns, openShards } from './features/shards/index.ts';
export { besideReal, fitManner, probeModels, reviewRun, runAllUsers } from './features/simulated-users/index.ts';
export { type RunReport, reportOn } from './features/summary/index.ts';
export { varyScenarios } from './features/vary/index.ts';
export type { JsonOutput } from './format/json.ts';
export { defineProject, loadProject } from './project/load.ts';
export type { Project } from './project/project.ts';
export type { ConversationRecord, RecordEvent } from './record/record.ts';
export { Budget } from './run/budget/budget.ts';
export { runSuite } from './run/execute.ts';
export type { RunOptions } from './run/options.ts';
export { rescore } from './run/rescore.ts';
export type { Scenario } from './scenario/scenario.ts';
export type { ScenarioInput } from './scenario/schema.ts';
export { listRuns, openRun } from './store/runs.ts';
export type { StoredRun } from './store/stored-run.ts';
export type { Hooks, ToolCall, ToolOutcome } from './tools/tool.ts';
export type { UserAction, UserView } from './user/user.ts';
export { InputError, type Problem } from './util/errors.ts';
export { exportViewer } from './viewer/export.ts';
export { startViewer } from './viewer/server.ts';
