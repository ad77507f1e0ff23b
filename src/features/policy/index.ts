export { coverageText } from './coverage.ts';
export { type CoveredRule, digestRules, hasStoredPolicy, mapRules, readStoredPolicy, storePolicy } from './map.ts';
export { findRules, listRuleIds, quoteRule, type Rule, readRules, restsOnTag } from './rules.ts';
