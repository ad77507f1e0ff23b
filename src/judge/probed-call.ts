import type { CassetteCall } from '../cassette/recorder.ts';
import type { Model } from '../model/model.ts';
import type { Role } from '../record/usage.ts';
import type { AskOptions } from './ask.ts';
import type { Probe, Prober } from './probe.ts';

interface ProbedCall<Reply, Case> extends CassetteCall<Reply> {
  kind: Extract<Role, 'judge' | 'goal_check'>;
  probe: Probe<Case>;
  /** The reply of a model that has failed the probe. It is not recorded. */
  undecided(reason: string): Reply;
}

/** Asks a model for a verdict, through the cassette, once it has passed its probe for that role. */
export async function callProbed<Reply, Case>(
  { model, prober }: { model: Model; prober: Prober },
  { recorder, signal }: AskOptions,
  call: ProbedCall<Reply, Case>,
  ask: (model: Model) => Promise<Reply>,
): Promise<Reply> {
  let distrust: string | undefined;
  const { reply } = await recorder.call<Reply>(
    {
      ...call,
      accepts: (recorded) => prober.mayReplay(call.probe, recorder) && (call.accepts?.(recorded) ?? true),
      keeps: () => distrust === undefined,
    },
    async (withUsage) => {
      distrust = await prober.whyDistrusted(call.probe, recorder.unrecorded(call.kind)(model), signal);
      return distrust ? call.undecided(distrust) : ask(withUsage(model));
    },
  );
  return reply;
}
