export { type CoveredRule, digestRules, mapRules, readStoredPolicy, storePolicy } from './map.ts';
export { findRules, isRuleId, type Rule, readRules } from './rules.ts';
