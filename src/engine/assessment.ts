import type { CountsByKind } from '../cassette/recording.ts';
import type { ReportedModels } from '../record/reported-models.ts';
import type { UsageByRole } from '../record/usage.ts';
import type { Verdict } from '../record/verdict.ts';

/** What was concluded about a conversation, and what it cost. */
export interface Assessment {
  /** Absent for an imported conversation that nothing has scored. */
  verdict?: Verdict;
  usage?: UsageByRole;
  /** What the cassette hits would have cost. */
  saved?: UsageByRole;
  cassette?: CountsByKind;
  reported_models?: ReportedModels;
}
