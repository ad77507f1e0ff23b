export { initProject } from './init.ts';
