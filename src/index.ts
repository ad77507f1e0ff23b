export { InputError, type Problem } from './base/errors.ts';
export type { CheckedConversation, Checker, Finding } from './check/checker.ts';
export type { Answer, ReportedToolCall } from './conversation/answer.ts';
export { type ConversationReport, exportRun, reportOnConversation } from './evidence/conversation.ts';
export { type RunReport, reportOn } from './evidence/run-report.ts';
export { defineProject, loadProject } from './project/load.ts';
export type { Project } from './project/project.ts';
export type { Message } from './record/messages.ts';
export type { ConversationRecord, RecordEvent } from './record/record.ts';
export { runSuite } from './run/execute.ts';
export type { RunOptions } from './run/options.ts';
export { pruneCassettes } from './run/prune.ts';
export { rescore } from './run/rescore.ts';
export type { Scenario } from './scenario/scenario.ts';
export type { ScenarioInput } from './scenario/schema.ts';
export { listRuns, openRun } from './store/runs.ts';
export type { StoredRun } from './store/stored-run.ts';
export {
  type Agent,
  type AgentInput,
  currentCase,
  type SystemCase as Case,
  type SystemHandle as SimulatedUser,
} from './system/system.ts';
export { wrapTools } from './system/wrap-tools.ts';
export { initProject } from './workflows/init/init.ts';
export type { Hooks } from './world/hooks.ts';
export { InfrastructureError } from './world/infrastructure.ts';
export type { AgentTools, Tool, Tools } from './world/tool.ts';
