export { type CoveredRule, digestRules, mapRules, readStoredPolicy, storePolicy } from './map.ts';
export { isRuleId, type Rule, readRules } from './rules.ts';
