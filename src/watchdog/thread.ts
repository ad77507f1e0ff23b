export const TICK_MS = 200;
/** After a signal, the event loop has this long to turn before the process is killed. */
const KILL_AFTER_MS = 3000;

/** Indexes into the integers that the two threads share. */
export const SHARED = { heartbeats: 0, probes: 1, stopRequests: 2, isListening: 3 } as const;

/**
 * The watchdog's own thread, as text so that no bundler has to find a second file. It pings the main thread, and while
 * pings go unanswered it calls the probe there through the inspector, which interrupts running JavaScript. A message
 * that is text says why it cannot receive signals.
 */
export const THREAD_SOURCE = `
const { parentPort, workerData: { shared, probe } } = require('node:worker_threads');
let heartbeats = -1, stalledTicks = 0, probes = 0, signals = 0, ticksSinceSignal = 0;

// Sessions are kept brief: one that is open when the process exits makes it wait for a debugger.
function connect() {
  const session = new (require('node:inspector').Session)();
  session.connectToMainThread();
  return session;
}

// Node delivers signals only to the main thread's event loop, and has no public way to receive them elsewhere.
function listenForSignals() {
  const { Signal } = require('internal/test/binding').internalBinding('signal_wrap');
  for (const name of ['SIGINT', 'SIGTERM']) {
    const handle = new Signal();
    handle.onsignal = () => { signals++; ticksSinceSignal = 0; };
    handle.start(require('node:os').constants.signals[name]);
  }
}

parentPort.on('message', (request) => {
  if (request === 'signals') {
    try { listenForSignals(); } catch (error) { parentPort.postMessage(String(error.message)); }
    Atomics.store(shared, ${SHARED.isListening}, 1);
    Atomics.notify(shared, ${SHARED.isListening});
    return;
  }
  const session = connect();
  session.post('Runtime.terminateExecution', () => session.disconnect());
  Atomics.add(shared, ${SHARED.stopRequests}, 1);
});

setInterval(() => {
  const latest = Atomics.load(shared, ${SHARED.heartbeats});
  stalledTicks = latest === heartbeats ? stalledTicks + 1 : 0;
  heartbeats = latest;
  if (signals > 0) ticksSinceSignal++;
  if (stalledTicks === 0) return parentPort.postMessage(0);
  if (Math.min(stalledTicks, ticksSinceSignal) > (signals > 1 ? 2 : ${KILL_AFTER_MS / TICK_MS})) {
    try {
      require('node:fs').writeSync(2, 'Interrupted while the event loop was blocked. What was stored is whole.\\n');
    } finally {
      process.kill(process.pid, 'SIGKILL');
    }
  }
  // A probe that is still unanswered waits for a native call, such as execSync, to return.
  if (Atomics.load(shared, ${SHARED.probes}) < probes) return;
  probes++;
  const session = connect();
  session.post('Runtime.evaluate', { expression: probe + '(' + (signals > 0) + ')', silent: true });
  session.disconnect();
}, ${TICK_MS});
`;
