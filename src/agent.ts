// What an agent's own code imports. It loads nothing else, so an app can ship it.

export type { Agent, AgentInput } from './agent/adapters/function.ts';
export type { Answer, ReportedToolCall, RichAnswer } from './agent/answer.ts';
export { type Case, currentCase, type UserHandle as SimulatedUser } from './agent/case.ts';
export { wrapTools } from './agent/wrap-tools.ts';
export type { Message } from './record/messages.ts';
export { InfrastructureError } from './tools/infrastructure.ts';
export type { AgentTools, Tool, Tools } from './tools/tool.ts';
