import type { Model, ModelReply, ModelRequest } from '../model/model.ts';
import type { ReportedModels } from '../record/reported-models.ts';
import { addReported, type ReportedModel } from '../record/reported-models.ts';
import { addUsage, noUsage, type Role, type Usage, type UsageByRole } from '../record/usage.ts';
import { readUsage } from '../wire/usage.ts';
import { Branches } from './branches.ts';
import type { Miss } from './miss.ts';

/** What a conversation has cost. It outlives an attempt, because starting again refunds nothing. */
export class UsageTracker {
  readonly usage: UsageByRole;
  /** Recordings that an earlier attempt made, which must not look like hits in a later one. */
  readonly paidFor = new Map<string, Miss['counts']>();
  /** What answered the calls, live or replayed. */
  readonly reported: ReportedModels = {};
  readonly branches = new Branches();

  constructor(soFar: UsageByRole = {}) {
    this.usage = structuredClone(soFar);
  }

  add(role: Role, usage: Usage): void {
    addUsage(this.usage, role, usage);
  }
}

export interface ModelCall {
  role: Role;
  request: ModelRequest;
}

export type ModelMiddleware = (call: ModelCall, send: (call: ModelCall) => Promise<ModelReply>) => Promise<ModelReply>;

/** Sends a model's calls through the middleware, and counts them toward the recording and the conversation. */
export type WithUsage = (model: Model) => Model;

/** The model calls that one recording is made of. */
export class LiveCall {
  readonly spent: UsageByRole = {};
  reported: ReportedModel | undefined;
  /** A middleware changed a request or a reply, so a run without that middleware must not replay the result. */
  isAltered = false;
  readonly withUsage: WithUsage;

  constructor(role: Role, usageTracker: UsageTracker, middleware: ModelMiddleware = (call, send) => send(call)) {
    this.withUsage = (model) => async (request, signal) => {
      let unaltered: ModelReply | undefined;
      const final = await middleware({ role, request }, async (call) => {
        const reply = await model(call.request, signal);
        const usage = usageIn(reply);
        addUsage(this.spent, role, usage);
        usageTracker.add(role, usage);
        this.reported = reply.reported;
        addReported(usageTracker.reported, role, reply.reported);
        if (call.request === request) unaltered = reply;
        return reply;
      });
      this.isAltered ||= final !== unaltered;
      return final;
    };
  }
}

export function usageIn({ usage }: ModelReply): Usage {
  return readUsage(usage) ?? noUsage();
}
