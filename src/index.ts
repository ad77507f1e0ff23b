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
export { audit } from './features/audit/audit.ts';
export { runAgainst } from './features/baseline/against.ts';
export { onlyFailed } from './features/baseline/only-failed.ts';
export { saveBaseline } from './features/baseline/save.ts';
export { pruneCassettes } from './features/cassettes/prune.ts';
export { renderJunit } from './features/ci-report/junit.ts';
export { renderMarkdown } from './features/ci-report/markdown.ts';
export { openBase } from './features/compare/choose.ts';
export { type Comparison, compareRuns } from './features/compare/compare.ts';
export { runSystems } from './features/compare/run-systems.ts';
export { estimateRun } from './features/cost/estimate.ts';
export { deriveScenarios } from './features/derive/derive.ts';
export { fork } from './features/fork/fork.ts';
export { searchFork } from './features/fork/search.ts';
export type { GateReport } from './features/gate/gate.ts';
export { gateRun } from './features/gate/gate.ts';
export { importRun } from './features/import/import-run.ts';
export { initProject } from './features/init/init.ts';
export { exportLabels } from './features/labels/export.ts';
export { importLabels } from './features/labels/import.ts';
export { realismOf } from './features/labels/realism.ts';
export { labelStatus } from './features/labels/status.ts';
export { lintScenarios } from './features/lint/lint.ts';
export { measureNoise } from './features/noise/measure.ts';
export { planSuite } from './features/plan/plan.ts';
export { runOnQueue } from './features/queue/run-on-queue.ts';
export { serveQueue } from './features/queue/worker.ts';
export { type ConversationReport, exportRun, reportOnConversation } from './features/runs/conversation.ts';
export { mergeRuns } from './features/shards/merge.ts';
export { openShards } from './features/shards/shards.ts';
export { runAllUsers } from './features/simulated-users/all-users.ts';
export { besideReal } from './features/simulated-users/conversation-stats.ts';
export { type RunReport, reportOn } from './features/summary/summary.ts';
export { varyScenarios } from './features/vary/vary.ts';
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
