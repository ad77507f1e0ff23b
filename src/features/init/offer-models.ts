import type { ServerConfig } from '../../model/config.ts';
import { listModels } from '../../model/list-models.ts';
import { InputError } from '../../util/errors.ts';
import { Fault } from '../../util/fault.ts';

/** At least one model. A server that cannot list any is bad input here, as the user has just named it. */
export async function modelsOnOffer(server: ServerConfig): Promise<[string, ...string[]]> {
  const [first, ...rest] = await listModels(server).catch((error: unknown) => {
    throw error instanceof Fault ? new InputError(error.message) : error;
  });
  if (first === undefined) throw new InputError('The server has no chat model. Load one, then try again.');
  return [first, ...rest];
}
