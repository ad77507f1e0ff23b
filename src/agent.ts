// What an agent's own code imports. It loads nothing else, so an app can ship it.
export type { Answer, ReportedToolCall } from './conversation/answer.ts';
export type { Message } from './record/messages.ts';
export {
  type Agent,
  type AgentInput,
  currentCase,
  type SystemCase as Case,
  type SystemHandle as SimulatedUser,
} from './system/system.ts';
export { wrapTools } from './system/wrap-tools.ts';
export { InfrastructureError } from './world/infrastructure.ts';
export type { AgentTools, Tool, Tools } from './world/tool.ts';
