export { type Cost, computeCost, type Spending } from './cost.ts';
export { estimateRun } from './estimate.ts';
export { readRecordings } from './recordings.ts';
export { latencyText, moneyText, renderCost, roleText } from './render.ts';
export { renderEstimate } from './render-estimate.ts';
