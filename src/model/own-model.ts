import { importExport } from '../config/module.ts';
import { withDeadline } from '../util/async.ts';
import { InputError, messageOf } from '../util/errors.ts';
import { Fault } from '../util/fault.ts';
import { isObject } from '../util/json.ts';
import { type AiSdkModel, generate } from './ai-sdk.ts';
import { CallFailure, readFailure } from './failure.ts';
import type { Connection } from './json-client.ts';
import type { Provider } from './negotiate.ts';

/** A model of the AI SDK that the project's own module makes, with its own credentials and transport. */
export async function ownProvider(connection: Connection, root: string): Promise<Provider> {
  const model = await loadModel(connection, root).catch((error: unknown) => {
    throw error instanceof InputError
      ? new Fault('infrastructure_error', error.message, { halts: 'bad_input' })
      : error;
  });
  return {
    knowsModels: true,
    async attempt(request, deadline) {
      const controller = new AbortController();
      const timedOut = (): Error =>
        new CallFailure('timeout', `no complete reply within ${deadline.timeoutMs / 1000} s`);
      try {
        return await withDeadline(generate(model, request, connection, controller.signal), deadline, timedOut);
      } catch (error) {
        controller.abort();
        throw error instanceof CallFailure ? error : toFailure(error);
      }
    },
  };
}

async function loadModel({ config: { module = '', model: name } }: Connection, root: string): Promise<AiSdkModel> {
  const model = await importExport(module, root, 'an AI SDK model', (value): value is AiSdkModel => {
    return isObject(value) && typeof value.doGenerate === 'function' && value.specificationVersion !== 'v1';
  });
  // Recordings and prices go by the name in the project file, so another model must not pass under it.
  if (model.modelId === name) return model;
  throw new InputError(`${module} gives the model ${model.modelId}, not ${name}. Write "model: ${model.modelId}".`);
}

/** Reads the AI SDK's `APICallError`. Any other error, such as a missing credential, would come again. */
function toFailure(error: unknown): CallFailure {
  const { statusCode, responseHeaders = {}, responseBody, isRetryable } = Object(error);
  if (statusCode >= 300) return readFailure({ status: statusCode, headers: responseHeaders, text: responseBody ?? '' });
  return new CallFailure(statusCode ? 'broken' : isRetryable ? 'unreachable' : 'rejected', messageOf(error));
}
