export { type CoveredRule, digestRules, mapRules, readStoredPolicy, storePolicy } from './map.ts';
export { listRuleIds, quoteRule, type Rule, readRules, restsOnTag } from './rules.ts';
