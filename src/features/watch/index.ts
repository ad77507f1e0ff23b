export { watchCommand } from './start.ts';
