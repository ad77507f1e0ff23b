export { type CoveredRule, digestRules, mapRules, readStoredPolicy, storePolicy } from './map.ts';
export { findRules, listRuleIds, quoteRule, type Rule, readRules, restsOnTag } from './rules.ts';
