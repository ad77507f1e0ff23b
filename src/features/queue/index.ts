export { runOnQueue, withQueue } from './run-on-queue.ts';
export { serveQueue } from './worker.ts';
