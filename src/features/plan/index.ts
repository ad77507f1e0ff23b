export { planSuite } from './plan.ts';
