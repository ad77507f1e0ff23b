// What an agent's own code imports. It loads nothing else, so an app can ship it.

export {
  type Agent,
  type AgentInput,
  currentCase,
  type SystemCase as Case,
  type SystemHandle as SimulatedUser,
} from './agent/agent.ts';
export type { Answer, ReportedToolCall } from './agent/answer.ts';
export { wrapTools } from './agent/wrap-tools.ts';
export type { Message } from './record/messages.ts';
export { InfrastructureError } from './tools/infrastructure.ts';
export type { AgentTools, Tool, Tools } from './tools/tool.ts';
