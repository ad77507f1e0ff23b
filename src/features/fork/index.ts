export { fork } from './fork.ts';
export { searchFork } from './search.ts';
