/** How good the instrument must be. release.yaml can set both. */
export interface Standards {
  minimumRealism: number;
  minimumKappa: number;
}

export const DEFAULT_STANDARDS: Standards = { minimumRealism: 0.8, minimumKappa: 0.6 };

/** Conversations, when no size is asked for. */
export const USUAL_SAMPLE = { realism: 30, calibration: 60 };
